#include <algorithm>
#include <cstdio>
#include <random>
#include <vector>
using namespace std;

int main() {
    mt19937 rng(10);
    int n = 2000000;
    vector<long long> a(n);
    for (auto& x : a) x = rng() % 1000000000;
    sort(a.begin(), a.end());
    long long total = 0;
    for (int i = 1; i < n; i++) total += (a[i] - a[i - 1]) * (a[i] - a[i - 1]);
    printf("%lld\n", total);
}
