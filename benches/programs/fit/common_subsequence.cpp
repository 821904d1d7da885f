#include <algorithm>
#include <cstdio>
#include <random>
#include <string>
#include <vector>
using namespace std;

int main() {
    mt19937 rng(12);
    int n = 5000;
    string a(n, ' '), b(n, ' ');
    for (char& c : a) c = 'a' + rng() % 4;
    for (char& c : b) c = 'a' + rng() % 4;
    vector<vector<int>> dp(n + 1, vector<int>(n + 1));
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            dp[i + 1][j + 1] = a[i] == b[j] ? dp[i][j] + 1 : max(dp[i][j + 1], dp[i + 1][j]);
    printf("%d\n", dp[n][n]);
}
