#include <cstdio>
#include <random>
#include <vector>
using namespace std;

int main() {
    mt19937 rng(1);
    int n = 22000;
    vector<int> a(n);
    for (int& x : a) x = rng() % 1000000;
    long long total = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++) total += a[i] ^ a[j];
    printf("%lld\n", total);
}
