#include <cstdio>
#include <random>
#include <unordered_map>
#include <vector>
using namespace std;

int main() {
    mt19937 rng(28);
    int n = 1500;
    vector<long long> a(n);
    for (auto& x : a) x = rng() % 1000000;
    unordered_map<long long, int> sums;
    long long ways = 0;
    for (int i = 0; i < n; i++) {
        for (int j = i + 1; j < n; j++) {
            auto it = sums.find(2000000 - a[i] - a[j]);
            if (it != sums.end()) ways += it->second;
        }
        for (int j = 0; j < i; j++) sums[a[i] + a[j]]++;
    }
    printf("%lld\n", ways);
}
