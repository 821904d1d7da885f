import random

MOD = 998244353
random.seed(22)
n = 40
a = [[random.randrange(MOD) for _ in range(n)] for _ in range(n)]
for _ in range(30):
    columns = list(zip(*a))
    a = [[sum(x * y for x, y in zip(row, column)) % MOD for column in columns] for row in a]
print(sum(map(sum, a)))
