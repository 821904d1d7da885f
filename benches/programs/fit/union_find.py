import random


def find(v):
    while parent[v] != v:
        parent[v] = parent[parent[v]]
        v = parent[v]
    return v


random.seed(3)
n = components = 1 << 18
parent = list(range(n))
for _ in range(200000):
    a, b = find(random.getrandbits(18)), find(random.getrandbits(18))
    if a != b:
        parent[a] = b
        components -= 1
print(components)
