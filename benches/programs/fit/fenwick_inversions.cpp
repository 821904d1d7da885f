#include <cstdio>
#include <random>
#include <vector>
using namespace std;

int main() {
    mt19937 rng(13);
    int limit = 500000;
    vector<int> tree(limit + 1);
    long long inversions = 0;
    for (int i = 0; i < 3000000; i++) {
        int x = 1 + rng() % limit;
        inversions += i;
        for (int j = x; j > 0; j -= j & -j) inversions -= tree[j];
        for (int j = x; j <= limit; j += j & -j) tree[j]++;
    }
    printf("%lld\n", inversions);
}
