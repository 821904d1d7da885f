#include <cstdio>
#include <random>
using namespace std;

const int N = 1000;
long long tree[N + 1][N + 1];

int main() {
    mt19937 rng(35);
    long long total = 0;
    for (int q = 0; q < 1500000; q++) {
        int x = 1 + rng() % N, y = 1 + rng() % N;
        if (q % 2) {
            for (int i = x; i > 0; i -= i & -i)
                for (int j = y; j > 0; j -= j & -j) total += tree[i][j];
        } else {
            for (int i = x; i <= N; i += i & -i)
                for (int j = y; j <= N; j += j & -j) tree[i][j] += q % 100;
        }
    }
    printf("%lld\n", total);
}
