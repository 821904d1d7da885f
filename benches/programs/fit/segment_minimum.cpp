#include <algorithm>
#include <cstdio>
#include <random>
#include <vector>
using namespace std;

const int N = 1 << 18, INF = 1000000000;
vector<int> tree(2 * N, INF);

int query(int v, int lo, int hi, int l, int r) {
    if (r < lo || hi < l) return INF;
    if (l <= lo && hi <= r) return tree[v];
    int mid = (lo + hi) / 2;
    return min(query(2 * v, lo, mid, l, r), query(2 * v + 1, mid + 1, hi, l, r));
}

int main() {
    mt19937 rng(14);
    long long total = 0;
    for (int i = 0; i < 500000; i++) {
        int v = N + rng() % N;
        tree[v] = rng() % INF;
        while (v /= 2) tree[v] = min(tree[2 * v], tree[2 * v + 1]);
        int l = rng() % N, r = rng() % N;
        total += query(1, 0, N - 1, min(l, r), max(l, r));
    }
    printf("%lld\n", total);
}
