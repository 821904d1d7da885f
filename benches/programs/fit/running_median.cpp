#include <cstdio>
#include <queue>
#include <random>
using namespace std;

int main() {
    mt19937 rng(31);
    priority_queue<int> low, negated_high;
    long long total = 0;
    for (int i = 0; i < 1600000; i++) {
        low.push(rng() % 1000000000);
        negated_high.push(-low.top());
        low.pop();
        if (negated_high.size() > low.size()) {
            low.push(-negated_high.top());
            negated_high.pop();
        }
        total += low.top();
    }
    printf("%lld\n", total);
}
