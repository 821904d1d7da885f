#include <cstdio>
#include <map>
#include <random>
using namespace std;

int main() {
    mt19937 rng(6);
    map<int, long long> totals;
    for (int i = 0; i < 800000; i++) totals[rng() % 60000] += i;
    long long digest = 0;
    for (auto [key, value] : totals) digest = (digest * 31 + key + value) % 1000000007;
    printf("%lld\n", digest);
}
