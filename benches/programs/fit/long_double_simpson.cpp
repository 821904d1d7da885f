#include <cstdio>
using namespace std;

long double f(long double x) { return (x * x + 3) / (1 + x * x * x); }

int main() {
    int steps = 60000000;
    long double h = 10.0L / steps, total = f(0) + f(10);
    for (int i = 1; i < steps; i++) total += f(i * h) * (i % 2 ? 4 : 2);
    printf("%.6f\n", double(total * h / 3));
}
