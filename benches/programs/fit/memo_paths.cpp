#include <cstdio>
#include <cstring>
using namespace std;

int memo[3001][3001];

int ways(int left, int height) {
    if (height < 0 || height > left) return 0;
    if (!left) return 1;
    int& known = memo[left][height];
    if (known < 0) known = (0LL + ways(left - 1, height - 1) + ways(left - 1, height) + ways(left - 1, height + 1)) % 1000000007;
    return known;
}

int main() {
    long long total = 0;
    for (int n = 2995; n <= 3000; n++) memset(memo, -1, sizeof memo), total += ways(n, 0);
    printf("%lld\n", total);
}
