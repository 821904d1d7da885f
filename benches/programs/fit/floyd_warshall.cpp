#include <algorithm>
#include <cstdio>
#include <random>
using namespace std;

const int N = 600;
int dist[N][N];

int main() {
    mt19937 rng(21);
    for (auto& row : dist)
        for (int& d : row) d = 1 + rng() % 100000;
    for (int k = 0; k < N; k++)
        for (int i = 0; i < N; i++)
            for (int j = 0; j < N; j++) dist[i][j] = min(dist[i][j], dist[i][k] + dist[k][j]);
    long long total = 0;
    for (auto& row : dist)
        for (int d : row) total += d;
    printf("%lld\n", total);
}
