#include <bits/stdc++.h>
using namespace std;

int main() {
    mt19937 rng(59);
    int n = 250000;
    vector<int> rank(n), order(n), next(n);
    for (int& x : rank) x = rng() % 2;
    iota(order.begin(), order.end(), 0);
    for (int half = 1; half < 64; half *= 2) {
        auto key = [&](int i) { return pair(rank[i], i + half < n ? rank[i + half] : -1); };
        sort(order.begin(), order.end(), [&](int a, int b) { return key(a) < key(b); });
        next[order[0]] = 0;
        for (int i = 1; i < n; i++) next[order[i]] = next[order[i - 1]] + (key(order[i - 1]) < key(order[i]));
        rank = next;
    }
    cout << rank[0] << '\n';
}
