#include <cstdio>
using namespace std;

// Solves x^3 + x = c by bisection for many values of c.
int main() {
    int cases = 300000;
    long double total = 0;
    for (int c = 1; c <= cases; c++) {
        long double lo = 0, hi = 100;
        for (int step = 0; step < 60; step++) {
            long double mid = (lo + hi) / 2;
            if (mid * mid * mid + mid < c) lo = mid;
            else hi = mid;
        }
        total += lo;
    }
    printf("%.6f\n", double(total / cases));
}
