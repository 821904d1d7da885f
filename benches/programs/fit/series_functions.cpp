#include <cmath>
#include <cstdio>
using namespace std;

int main() {
    double total = 0;
    for (int i = 1; i <= 4000000; i++) total += log(i) * exp(-i / 1e6) + pow(i, 0.3) / i;
    printf("%.2f\n", total);
}
