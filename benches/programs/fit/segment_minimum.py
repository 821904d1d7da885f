import random


def query(v, lo, hi, left, right):
    if right < lo or hi < left:
        return 1 << 30
    if left <= lo and hi <= right:
        return tree[v]
    mid = (lo + hi) // 2
    return min(query(2 * v, lo, mid, left, right), query(2 * v + 1, mid + 1, hi, left, right))


random.seed(11)
n = 1 << 15
tree = [0] * n + [random.getrandbits(30) for _ in range(n)]
for v in range(n - 1, 0, -1):
    tree[v] = min(tree[2 * v], tree[2 * v + 1])
total = 0
for _ in range(20000):
    left, right = sorted((random.randrange(n), random.randrange(n)))
    total += query(1, 0, n - 1, left, right)
print(total)
