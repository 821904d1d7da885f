#include <stdio.h>

int main(void) {
    int n;
    long long sum = 0, value;
    scanf("%d", &n);
    while (n-- && scanf("%lld", &value) == 1) sum += value;
    printf("%lld\n", sum);
}
