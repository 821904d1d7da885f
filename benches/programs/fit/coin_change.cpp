#include <cstdio>
#include <vector>
using namespace std;

int main() {
    const int MOD = 1000000007, target = 500000;
    vector<int> ways(target + 1);
    ways[0] = 1;
    for (int coin = 50; coin < 450; coin++)
        for (int sum = coin; sum <= target; sum++) {
            ways[sum] += ways[sum - coin];
            if (ways[sum] >= MOD) ways[sum] -= MOD;
        }
    printf("%d\n", ways[target]);
}
