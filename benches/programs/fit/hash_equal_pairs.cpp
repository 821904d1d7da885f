#include <cstdio>
#include <random>
#include <unordered_map>
using namespace std;

int main() {
    mt19937 rng(5);
    unordered_map<int, int> seen;
    long long pairs = 0;
    for (int i = 0; i < 1200000; i++) pairs += seen[rng() % 1000000]++;
    printf("%lld\n", pairs);
}
