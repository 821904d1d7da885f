#include <bits/stdc++.h>
using namespace std;

int main() {
    mt19937 rng(57);
    int n = 17;
    vector<int> cost(1 << n), best(1 << n, 1e9);
    for (int& x : cost) x = rng() % 1000000;
    best[0] = 0;
    for (int mask = 1; mask < 1 << n; mask++)
        for (int part = mask; part; part = (part - 1) & mask) best[mask] = min(best[mask], best[mask ^ part] + cost[part]);
    cout << best.back() << '\n';
}
