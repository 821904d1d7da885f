#include <cstdio>
#include <random>
#include <vector>
using namespace std;

using Matrix = vector<vector<long long>>;
const int N = 120, MOD = 998244353;

int main() {
    mt19937 rng(22);
    Matrix a(N, vector<long long>(N));
    for (auto& row : a)
        for (auto& x : row) x = rng() % MOD;
    for (int step = 0; step < 60; step++) {
        Matrix square(N, vector<long long>(N));
        for (int i = 0; i < N; i++)
            for (int k = 0; k < N; k++)
                for (int j = 0; j < N; j++) square[i][j] = (square[i][j] + a[i][k] * a[k][j]) % MOD;
        a = square;
    }
    long long trace = 0;
    for (int i = 0; i < N; i++) trace += a[i][i];
    printf("%lld\n", trace);
}
