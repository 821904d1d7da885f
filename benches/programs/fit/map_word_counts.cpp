#include <cstdio>
#include <map>
#include <random>
#include <string>
using namespace std;

int main() {
    mt19937 rng(29);
    map<string, int> counts;
    for (int i = 0; i < 600000; i++) counts["user" + to_string(rng() % 30000)]++;
    long long digest = 0;
    for (auto& [name, count] : counts) digest = (digest * 131 + name.back() * count) % 998244353;
    printf("%lld\n", digest);
}
