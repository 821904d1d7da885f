#include <bits/stdc++.h>
using namespace std;

int table[20][500000];

int main() {
    mt19937 rng(54);
    int n = 500000;
    for (int i = 0; i < n; i++) table[0][i] = rng() >> 1;
    for (int level = 1; level < 19; level++)
        for (int i = 0; i + (1 << level) <= n; i++) table[level][i] = min(table[level - 1][i], table[level - 1][i + (1 << (level - 1))]);
    long long total = 0;
    for (int i = 0; i < 5000000; i++) {
        int from = rng() % n, to = rng() % n;
        if (from > to) swap(from, to);
        int level = __lg(to - from + 1);
        total += min(table[level][from], table[level][to + 1 - (1 << level)]);
    }
    cout << total << '\n';
}
