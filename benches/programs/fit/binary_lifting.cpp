#include <cstdio>
#include <random>
#include <vector>
using namespace std;

int main() {
    mt19937 rng(27);
    int n = 300000, levels = 20;
    vector<vector<int>> jump(levels, vector<int>(n));
    for (int& v : jump[0]) v = rng() % n;
    for (int k = 1; k < levels; k++)
        for (int v = 0; v < n; v++) jump[k][v] = jump[k - 1][jump[k - 1][v]];
    long long total = 0;
    for (int q = 0; q < 600000; q++) {
        int v = rng() % n, steps = rng() % (1 << levels);
        for (int k = 0; k < levels; k++)
            if (steps >> k & 1) v = jump[k][v];
        total += v;
    }
    printf("%lld\n", total);
}
