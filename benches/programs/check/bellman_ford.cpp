#include <bits/stdc++.h>
using namespace std;

int main() {
    mt19937 rng(53);
    int n = 5000;
    vector<array<int, 3>> edges(30000);
    for (auto& [from, to, length] : edges) from = rng() % n, to = rng() % n, length = rng() % 1000;
    vector<long long> best(n, 1e15);
    best[0] = 0;
    for (int round = 0; round < n; round++)
        for (auto [from, to, length] : edges)
            if (best[from] + length < best[to]) best[to] = best[from] + length;
    cout << accumulate(best.begin(), best.end(), 0ULL) << '\n';
}
