#include <algorithm>
#include <cstdio>
#include <random>
using namespace std;

const int N = 200000;
long long highest[4 * N], added[4 * N];

void add(int v, int lo, int hi, int l, int r, int x) {
    if (l <= lo && hi <= r) {
        highest[v] += x, added[v] += x;
        return;
    }
    int mid = (lo + hi) / 2;
    if (l <= mid) add(2 * v, lo, mid, l, r, x);
    if (r > mid) add(2 * v + 1, mid + 1, hi, l, r, x);
    highest[v] = max(highest[2 * v], highest[2 * v + 1]) + added[v];
}

int main() {
    mt19937 rng(36);
    long long total = 0;
    for (int q = 0; q < 500000; q++) {
        int l = rng() % N, r = rng() % N, x = int(rng() % 2001) - 1000;
        add(1, 0, N - 1, min(l, r), max(l, r), x);
        total += highest[1];
    }
    printf("%lld\n", total);
}
