#include <algorithm>
#include <cstdio>
#include <random>
#include <string>
using namespace std;

int main() {
    mt19937 rng(32);
    long long digest = 0;
    for (int test = 0; test < 50000; test++) {
        string s(60, ' ');
        for (char& c : s) c = 'a' + rng() % 3;
        string best = s;
        for (int i = 1; i < 60; i++) best = min(best, s.substr(i) + s.substr(0, i));
        for (char c : best) digest = (digest * 31 + c) % 1000000007;
    }
    printf("%lld\n", digest);
}
