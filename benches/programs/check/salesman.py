import random

random.seed(30)
n = 15
cost = [[random.randint(1, 1000) for _ in range(n)] for _ in range(n)]
dp = [[10**9] * n for _ in range(1 << n)]
dp[1][0] = 0
for mask in range(3, 1 << n, 2):
    members = [v for v in range(n) if mask >> v & 1]
    for v in members[1:]:
        before = dp[mask ^ 1 << v]
        dp[mask][v] = min(before[u] + cost[u][v] for u in members)
print(min(dp[-1]))
