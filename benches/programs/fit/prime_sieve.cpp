#include <cstdio>
#include <vector>
using namespace std;

int main() {
    int n = 40000000;
    vector<bool> composite(n + 1);
    long long total = 0;
    for (int p = 2; p <= n; p++) {
        if (composite[p]) continue;
        total += p;
        for (long long m = 1LL * p * p; m <= n; m += p) composite[m] = true;
    }
    printf("%lld\n", total);
}
