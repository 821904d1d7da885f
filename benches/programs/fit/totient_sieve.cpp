#include <cstdio>
#include <vector>
using namespace std;

int main() {
    int n = 18000000;
    vector<int> phi(n + 1), primes;
    long long total = 1;
    for (int i = 2; i <= n; i++) {
        if (phi[i] == 0) phi[i] = i - 1, primes.push_back(i);
        total += phi[i];
        for (int p : primes) {
            if (1LL * i * p > n) break;
            phi[i * p] = phi[i] * (i % p ? p - 1 : p);
            if (i % p == 0) break;
        }
    }
    printf("%lld\n", total);
}
