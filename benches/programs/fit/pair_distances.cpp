#include <cmath>
#include <cstdio>
#include <random>
#include <vector>
using namespace std;

int main() {
    mt19937 rng(2);
    int n = 13000;
    vector<double> x(n), y(n);
    for (double& v : x) v = rng() % 10000 / 100.0;
    for (double& v : y) v = rng() % 10000 / 100.0;
    double total = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++) {
            double dx = x[i] - x[j], dy = y[i] - y[j];
            total += sqrt(dx * dx + dy * dy);
        }
    printf("%.4f\n", total / n / n);
}
