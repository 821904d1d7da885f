#include <cstdio>
#include <random>
using namespace std;

int child[4000000][2], nodes = 1;

int main() {
    mt19937 rng(27);
    long long total = 0;
    for (int i = 0; i < 250000; i++) {
        int x = rng() >> 2, at = 0;
        for (int bit = 29; bit >= 0; bit--) {
            int& next = child[at][x >> bit & 1];
            at = next ? next : next = nodes++;
        }
        at = 0;
        for (int bit = 29; bit >= 0; bit--) {
            int wanted = ~x >> bit & 1;
            if (child[at][wanted]) total += 1 << bit, at = child[at][wanted];
            else at = child[at][!wanted];
        }
    }
    printf("%lld\n", total);
}
