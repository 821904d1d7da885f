// The kinds of work that contest solutions do, each for some tens of milliseconds.
// It prints a line for each: the name, and the CPU seconds.
#include <bits/stdc++.h>
using namespace std;

using Result = uint64_t;
constexpr uint64_t MODULUS = 1'000'000'007;

Result sorting(mt19937& random) {
    vector<uint32_t> values(400'000);
    for (auto& value : values) value = random();
    sort(values.begin(), values.end());
    return values[values.size() / 2];
}

Result ordered_map(mt19937& random) {
    map<int, int> counts;
    for (int step = 0; step < 200'000; step++) counts[random() % 50'000]++;
    return counts.size();
}

Result hash_map(mt19937& random) {
    unordered_map<uint32_t, int> counts;
    for (int step = 0; step < 800'000; step++) counts[random() % 100'000 * 7919]++;
    return counts.size();
}

Result common_subsequence(mt19937& random) {
    string first(4000, ' '), second(4000, ' ');
    for (char& letter : first) letter = 'a' + random() % 26;
    for (char& letter : second) letter = 'a' + random() % 26;
    vector<int> above(second.size() + 1), row(second.size() + 1);
    for (char letter : first) {
        for (size_t column = 1; column <= second.size(); column++) {
            row[column] = max({above[column], row[column - 1], above[column - 1] + (letter == second[column - 1])});
        }
        swap(above, row);
    }
    return above.back();
}

Result modular_powers(mt19937& random) {
    Result sum = 0;
    for (int step = 0; step < 200'000; step++) {
        uint64_t base = random() % MODULUS, power = 1;
        for (uint64_t exponent = MODULUS - 2; exponent > 0; exponent /= 2) {
            if (exponent % 2 == 1) power = power * base % MODULUS;
            base = base * base % MODULUS;
        }
        sum += power;
    }
    return sum;
}

Result shortest_paths(mt19937& random) {
    const int nodes = 80'000;
    vector<vector<pair<int, int>>> edges(nodes);
    for (int edge = 0; edge < 5 * nodes; edge++) {
        int from = random() % nodes, to = random() % nodes, length = random() % 1000;
        edges[from].emplace_back(to, length);
    }
    vector<int> distance(nodes, INT_MAX);
    priority_queue<pair<int, int>, vector<pair<int, int>>, greater<>> nearest;
    nearest.emplace(0, 0);
    while (!nearest.empty()) {
        auto [reached, node] = nearest.top();
        nearest.pop();
        if (distance[node] != INT_MAX) continue;
        distance[node] = reached;
        for (auto [to, length] : edges[node]) {
            if (distance[to] == INT_MAX) nearest.emplace(reached + length, to);
        }
    }
    return accumulate(distance.begin(), distance.end(), Result{0});
}

Result fenwick_tree(mt19937& random) {
    const int size = 1 << 18;
    vector<int> tree(size + 1);
    Result sum = 0;
    for (int step = 0; step < 700'000; step++) {
        int position = random() % size + 1;
        for (int node = position; node > 0; node -= node & -node) sum += tree[node];
        for (int node = position; node <= size; node += node & -node) tree[node]++;
    }
    return sum;
}

Result count_queens(int all, int columns, int left, int right) {
    if (columns == all) return 1;
    Result count = 0;
    for (int open = all & ~(columns | left | right); open != 0; open &= open - 1) {
        int square = open & -open;
        count += count_queens(all, columns | square, (left | square) << 1, (right | square) >> 1);
    }
    return count;
}

Result backtracking(mt19937&) {
    Result count = 0;
    for (int size = 1; size <= 12; size++) count += count_queens((1 << size) - 1, 0, 0, 0);
    return count;
}

Result geometry(mt19937& random) {
    vector<complex<double>> points(1500);
    for (auto& point : points) point = {random() / 1e6, random() / 1e6};
    double sum = 0;
    for (auto from : points) {
        for (auto to : points) sum += sqrt(norm(from - to));
        for (int turn = 0; turn < 300; turn++) sum += sin(from.real() + turn);
    }
    return sum;
}

Result formatting(mt19937& random) {
    stringstream text;
    for (int step = 0; step < 300'000; step++) text << random() % 1'000'000'000 << ' ';
    Result sum = 0;
    for (int value; text >> value;) sum += value;
    return sum;
}

// Calling through a volatile pointer keeps the compiler from dropping the work, or moving it past a clock.
void measure(const char* name, Result (*volatile workload)(mt19937&)) {
    mt19937 random(1);
    clock_t start = clock();
    workload(random);
    printf("%s %.6f\n", name, double(clock() - start) / CLOCKS_PER_SEC);
}

int main() {
    measure("sorting", sorting);
    measure("ordered_map", ordered_map);
    measure("hash_map", hash_map);
    measure("common_subsequence", common_subsequence);
    measure("modular_powers", modular_powers);
    measure("shortest_paths", shortest_paths);
    measure("fenwick_tree", fenwick_tree);
    measure("backtracking", backtracking);
    measure("geometry", geometry);
    measure("formatting", formatting);
}
