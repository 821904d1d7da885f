#include <algorithm>
#include <cstdio>
#include <random>
#include <vector>
using namespace std;

int main() {
    mt19937 rng(11);
    int capacity = 100000;
    vector<long long> best(capacity + 1);
    for (int i = 0; i < 2000; i++) {
        int weight = 1 + rng() % 1000, value = rng() % 1000000;
        for (int w = capacity; w >= weight; w--) best[w] = max(best[w], best[w - weight] + value);
    }
    printf("%lld\n", best[capacity]);
}
