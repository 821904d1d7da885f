#include <cstdio>
#include <random>
using namespace std;

const int N = 900;
long long cost[N][N], before[N + 1];

int main() {
    mt19937 rng(26);
    for (int i = 0; i < N; i++) before[i + 1] = before[i] + rng() % 1000;
    for (int length = 2; length <= N; length++)
        for (int from = 0, to = length - 1; to < N; from++, to++) {
            long long best = 1e18;
            for (int cut = from; cut < to; cut++)
                if (cost[from][cut] + cost[cut + 1][to] < best) best = cost[from][cut] + cost[cut + 1][to];
            cost[from][to] = best + before[to + 1] - before[from];
        }
    printf("%lld\n", cost[0][N - 1]);
}
