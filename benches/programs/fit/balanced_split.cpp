#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>
using namespace std;

vector<long long> weights(26);

long long search_split(int i, long long difference) {
    if (i == int(weights.size())) return llabs(difference);
    return min(search_split(i + 1, difference + weights[i]),
               search_split(i + 1, difference - weights[i]));
}

int main() {
    mt19937 rng(33);
    for (auto& w : weights) w = rng() % 1000000000;
    printf("%lld\n", search_split(0, 0));
}
