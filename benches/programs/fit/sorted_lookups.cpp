#include <algorithm>
#include <cstdio>
#include <random>
#include <vector>
using namespace std;

int main() {
    mt19937 rng(25);
    vector<int> values(200000);
    int last = 0;
    for (int& x : values) x = last += rng() % 5000;
    long long total = 0;
    for (int i = 0; i < 1500000; i++) total += lower_bound(values.begin(), values.end(), int(rng() % last)) - values.begin();
    printf("%lld\n", total);
}
