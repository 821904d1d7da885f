#include <cstdio>
#include <functional>
#include <queue>
#include <random>
#include <vector>
using namespace std;

int main() {
    mt19937 rng(8);
    priority_queue<long long, vector<long long>, greater<>> heap;
    for (int i = 0; i < 600000; i++) heap.push(rng() % 1000000);
    long long cost = 0;
    while (heap.size() > 1) {
        long long merged = heap.top();
        heap.pop();
        merged += heap.top();
        heap.pop();
        cost += merged;
        heap.push(merged);
    }
    printf("%lld\n", cost);
}
