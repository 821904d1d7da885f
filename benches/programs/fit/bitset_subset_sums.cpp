#include <bitset>
#include <cstdio>
#include <random>
using namespace std;

bitset<1000000> reachable;

int main() {
    mt19937 rng(16);
    reachable[0] = true;
    for (int i = 0; i < 8000; i++) reachable |= reachable << (1 + rng() % 200);
    printf("%d\n", int(reachable.count()));
}
