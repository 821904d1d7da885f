#include <algorithm>
#include <cstdio>
#include <random>
#include <string>
#include <vector>
using namespace std;

int main() {
    mt19937 rng(37);
    int n = 9000000;
    string s(n, ' ');
    for (char& c : s) c = rng() % 5 ? 'a' : 'b';
    vector<int> radius(n);
    long long total = 0;
    for (int i = 0, l = 0, r = -1; i < n; i++) {
        int k = i > r ? 1 : min(radius[l + r - i], r - i + 1);
        while (k <= i && i + k < n && s[i - k] == s[i + k]) k++;
        total += radius[i] = k;
        if (i + k - 1 > r) l = i - k + 1, r = i + k - 1;
    }
    printf("%lld\n", total);
}
