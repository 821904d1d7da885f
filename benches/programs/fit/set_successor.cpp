#include <cstdio>
#include <random>
#include <set>
using namespace std;

int main() {
    mt19937 rng(7);
    set<int> values = {1000000000};
    long long total = 0;
    for (int i = 0; i < 300000; i++) {
        int x = rng() % 1000000000;
        total += *values.lower_bound(x) - x;
        values.insert(x);
    }
    printf("%lld\n", total);
}
