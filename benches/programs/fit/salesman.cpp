#include <algorithm>
#include <cstdio>
#include <random>
#include <vector>
using namespace std;

int main() {
    mt19937 rng(34);
    const int n = 19;
    int cost[n][n];
    for (auto& row : cost)
        for (int& c : row) c = 1 + rng() % 1000;
    vector<vector<int>> dp(1 << n, vector<int>(n, 1000000000));
    dp[1][0] = 0;
    for (int mask = 1; mask < 1 << n; mask += 2)
        for (int v = 0; v < n; v++) {
            if (!(mask >> v & 1)) continue;
            for (int u = 0; u < n; u++)
                if (!(mask >> u & 1))
                    dp[mask | 1 << u][u] = min(dp[mask | 1 << u][u], dp[mask][v] + cost[v][u]);
        }
    printf("%d\n", *min_element(dp.back().begin(), dp.back().end()));
}
