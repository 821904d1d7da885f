#include <cstdio>
using namespace std;

int main() {
    long long total = 0;
    for (int start = 1; start <= 700000; start++) {
        for (long long x = start; x != 1; total++) x = x % 2 ? 3 * x + 1 : x / 2;
    }
    printf("%lld\n", total);
}
