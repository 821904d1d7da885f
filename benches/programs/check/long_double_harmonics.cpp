#include <bits/stdc++.h>
using namespace std;

int main() {
    long double expected = 0, missing = 1;
    for (int i = 1; i <= 20000000; i++) {
        missing *= 1 - 1.0L / (i + 1);
        expected += missing * sqrtl(i);
    }
    printf("%.4Lf\n", expected);
}
