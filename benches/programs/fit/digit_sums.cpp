#include <cstdio>
using namespace std;

int main() {
    long long total = 0;
    for (int n = 1; n <= 30000000; n++) {
        int sum = 0;
        for (int x = n; x > 0; x /= 10) sum += x % 10;
        if (sum % 7 == 0) total += n;
    }
    printf("%lld\n", total);
}
