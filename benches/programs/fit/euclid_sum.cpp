#include <cstdio>
using namespace std;

int euclid(int a, int b) { return b ? euclid(b, a % b) : a; }

int main() {
    long long total = 0;
    for (int a = 1; a <= 3500; a++)
        for (int b = 1; b <= a; b++) total += euclid(a, b);
    printf("%lld\n", total);
}
