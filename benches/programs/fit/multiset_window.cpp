#include <cstdio>
#include <random>
#include <set>
#include <vector>
using namespace std;

int main() {
    mt19937 rng(30);
    int n = 900000, width = 5000;
    vector<int> a(n);
    multiset<int> window;
    long long total = 0;
    for (int i = 0; i < n; i++) {
        a[i] = rng() % 1000000;
        window.insert(a[i]);
        if (i >= width) window.erase(window.find(a[i - width]));
        total += *window.rbegin() - *window.begin();
    }
    printf("%lld\n", total);
}
