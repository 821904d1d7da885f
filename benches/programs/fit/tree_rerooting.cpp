#include <cstdio>
#include <random>
#include <vector>
using namespace std;

int n = 400000;
vector<vector<int>> children(n);
vector<long long> weight(n), distances(n);

long long weigh(int v) {
    weight[v] = 1;
    long long depths = 0;
    for (int u : children[v]) depths += weigh(u), depths += weight[u], weight[v] += weight[u];
    return depths;
}

void reroot(int v) {
    for (int u : children[v]) distances[u] = distances[v] + n - 2 * weight[u], reroot(u);
}

int main() {
    mt19937 rng(21);
    for (int v = 1; v < n; v++) children[rng() % v].push_back(v);
    long long digest = 0;
    for (int round = 0; round < 3; round++) {
        distances[0] = weigh(0);
        reroot(0);
        for (long long d : distances) digest ^= d + round;
    }
    printf("%lld\n", digest);
}
