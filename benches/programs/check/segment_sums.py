import random

random.seed(31)
n = 1 << 16
tree = [0] * (2 * n)
total = 0
for q in range(30000):
    v = n + random.randrange(n)
    while v:
        tree[v] += q
        v >>= 1
    lo, hi = sorted((n + random.randrange(n), n + random.randrange(n)))
    while lo < hi:
        if lo & 1:
            total += tree[lo]
        if hi & 1:
            total += tree[hi - 1]
        lo, hi = (lo + 1) >> 1, hi >> 1
print(total)
