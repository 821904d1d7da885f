#include <bits/stdc++.h>
using namespace std;

int main() {
    mt19937 rng(55);
    int n = 100000, distinct = 0, from = 0, to = 0;
    vector<int> a(n), count(n);
    for (int& x : a) x = rng() % 30000;
    vector<pair<int, int>> queries(n);
    for (auto& query : queries) {
        int one = rng() % n, other = rng() % n;
        query = {min(one, other), max(one, other)};
    }
    sort(queries.begin(), queries.end(), [](auto x, auto y) { return pair(x.first / 320, x.second) < pair(y.first / 320, y.second); });
    long long total = 0;
    for (auto [left, right] : queries) {
        while (to < right) distinct += !count[a[to++]]++;
        while (from > left) distinct += !count[a[--from]]++;
        while (to > right) distinct -= !--count[a[--to]];
        while (from < left) distinct -= !--count[a[from++]];
        total += distinct;
    }
    cout << total << '\n';
}
