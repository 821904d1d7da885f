import random

random.seed(34)
n = 1600
reach = [1 << random.randrange(n) | 1 << random.randrange(n) for _ in range(n)]
for k in range(n):
    bit = 1 << k
    for i in range(n):
        if reach[i] & bit:
            reach[i] |= reach[k]
print(sum(row.bit_count() for row in reach))
