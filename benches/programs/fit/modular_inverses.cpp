#include <cstdio>
using namespace std;

const long long MOD = 1000000007;

long long power(long long base, long long e) {
    long long result = 1;
    for (; e; e /= 2, base = base * base % MOD)
        if (e & 1) result = result * base % MOD;
    return result;
}

int main() {
    long long total = 0;
    for (int i = 1; i <= 1500000; i++) total += power(i, MOD - 2);
    printf("%lld\n", total % MOD);
}
