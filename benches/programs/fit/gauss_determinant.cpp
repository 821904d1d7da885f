#include <cmath>
#include <cstdio>
#include <random>
#include <vector>
using namespace std;

int main() {
    mt19937 rng(23);
    int n = 1000;
    vector<vector<double>> a(n, vector<double>(n));
    for (auto& row : a)
        for (double& x : row) x = rng() % 2001 / 1000.0 - 1;
    double log_determinant = 0;
    for (int c = 0; c < n; c++) {
        for (int r = c + 1; r < n; r++)
            if (fabs(a[r][c]) > fabs(a[c][c])) a[r].swap(a[c]);
        log_determinant += log(fabs(a[c][c]));
        for (int r = c + 1; r < n; r++) {
            double factor = a[r][c] / a[c][c];
            for (int j = c; j < n; j++) a[r][j] -= factor * a[c][j];
        }
    }
    printf("%.3f\n", log_determinant);
}
