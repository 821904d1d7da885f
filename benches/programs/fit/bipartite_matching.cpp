#include <cstdio>
#include <random>
#include <vector>
using namespace std;

int n = 12000;
vector<vector<int>> liked(n);
vector<int> partner(n, -1), seen(n, -1);

bool augment(int v, int round) {
    if (seen[v] == round) return false;
    seen[v] = round;
    for (int u : liked[v])
        if (partner[u] < 0 || augment(partner[u], round)) return partner[u] = v, true;
    return false;
}

int main() {
    mt19937 rng(29);
    for (auto& list : liked)
        for (int i = 0; i < 4; i++) list.push_back(rng() % n);
    int matched = 0;
    for (int v = 0; v < n; v++) matched += augment(v, v);
    printf("%d\n", matched);
}
