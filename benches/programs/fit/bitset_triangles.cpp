#include <bitset>
#include <cstdio>
#include <random>
using namespace std;

const int N = 2500;
bitset<N> adj[N];

int main() {
    mt19937 rng(38);
    for (int i = 0; i < N; i++)
        for (int j = 0; j < i; j++) adj[i][j] = adj[j][i] = rng() % 2;
    long long total = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < i; j++)
            if (adj[i][j]) total += (adj[i] & adj[j]).count();
    printf("%lld\n", total / 3);
}
