#include <cstdio>
using namespace std;

int main() {
    long long total = 0;
    for (int i = 0; i < 700; i++) {
        long long n = 1000000000000LL + i;
        for (long long d = 2; d * d <= n; d++)
            while (n % d == 0) n /= d, total += d;
        if (n > 1) total += n;
    }
    printf("%lld\n", total);
}
