#include <cstdio>
#include <deque>
#include <random>
#include <vector>
using namespace std;

int main() {
    mt19937 rng(30);
    vector<int> a(1000000);
    for (int& x : a) x = rng() % 1000000;
    long long total = 0;
    for (int width = 10; width <= 150; width += 10) {
        deque<int> rising;
        for (int i = 0; i < int(a.size()); i++) {
            while (!rising.empty() && a[rising.back()] >= a[i]) rising.pop_back();
            rising.push_back(i);
            if (rising.front() <= i - width) rising.pop_front();
            total += a[rising.front()];
        }
    }
    printf("%lld\n", total);
}
