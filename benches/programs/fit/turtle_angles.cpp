#include <cmath>
#include <cstdio>
#include <random>
using namespace std;

int main() {
    mt19937 rng(24);
    double x = 0, y = 0, bearings = 0;
    int steps = 3000000;
    for (int i = 0; i < steps; i++) {
        double angle = rng() % 6283 / 1000.0;
        x += cos(angle);
        y += sin(angle);
        bearings += atan2(y, x);
    }
    printf("%.2f %.2f %.4f\n", x, y, bearings / steps);
}
