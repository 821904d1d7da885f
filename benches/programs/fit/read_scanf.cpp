#include <cstdio>
#include <vector>
using namespace std;

// Sums the distance from each number back to the nearest larger one.
int main() {
    int n;
    if (scanf("%d", &n) != 1) return 1;
    vector<int> a(n), stack;
    long long total = 0;
    for (int i = 0; i < n && scanf("%d", &a[i]) == 1; i++) {
        while (!stack.empty() && a[stack.back()] <= a[i]) stack.pop_back();
        if (!stack.empty()) total += i - stack.back();
        stack.push_back(i);
    }
    printf("%lld\n", total);
}
