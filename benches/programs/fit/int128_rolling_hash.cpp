#include <cstdio>
#include <random>
#include <vector>
using namespace std;

const long long MOD = 999999999999999989LL, BASE = 123456789012345LL;

long long multiply(long long a, long long b) { return (__int128)a * b % MOD; }

int main() {
    mt19937 rng(39);
    int n = 200000;
    vector<long long> prefix(n + 1);
    for (int i = 0; i < n; i++) prefix[i + 1] = (multiply(prefix[i], BASE) + rng() % 26) % MOD;
    long long shift = 1, digest = 0;
    for (int length = 1; length <= 120; length++) {
        shift = multiply(shift, BASE);
        for (int i = 0; i + length <= n; i++)
            digest ^= (prefix[i + length] - multiply(prefix[i], shift) + MOD) % MOD;
    }
    printf("%lld\n", digest);
}
