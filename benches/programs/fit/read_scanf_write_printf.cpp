#include <cstdio>
using namespace std;

int main() {
    int n, x;
    if (scanf("%d", &n) != 1) return 1;
    long long prefix = 0;
    for (int i = 0; i < n && scanf("%d", &x) == 1; i++) {
        prefix += x;
        printf("%lld\n", prefix % 1000003);
    }
}
