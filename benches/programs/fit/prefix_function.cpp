#include <cstdio>
#include <random>
#include <string>
#include <vector>
using namespace std;

int main() {
    mt19937 rng(15);
    int n = 10000000;
    string s(n, ' ');
    for (char& c : s) c = 'a' + rng() % 2;
    vector<int> border(n);
    long long total = 0;
    for (int i = 1, k = 0; i < n; i++) {
        while (k > 0 && s[i] != s[k]) k = border[k - 1];
        if (s[i] == s[k]) k++;
        total += border[i] = k;
    }
    printf("%lld\n", total);
}
