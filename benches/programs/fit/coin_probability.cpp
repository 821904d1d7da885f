#include <cstdio>
#include <vector>
using namespace std;

// The chance of fewer than n / 2 heads; the floor keeps values away from subnormals.
int main() {
    int n = 30000;
    vector<double> fewer(n / 2 + 1, 1.0);
    fewer[0] = 1e-30;
    for (int i = 1; i <= n; i++) {
        double p = 0.3 + i % 41 / 100.0;
        for (int j = n / 2; j > 0; j--) fewer[j] = fewer[j] * (1 - p) + fewer[j - 1] * p;
    }
    printf("%.4f\n", fewer[n / 2]);
}
