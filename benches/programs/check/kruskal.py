import random


def root(v):
    if link[v] < 0:
        return v
    link[v] = root(link[v])
    return link[v]


random.seed(23)
link = [-1] * (1 << 16)
edges = [tuple(random.getrandbits(16) for _ in range(3)) for _ in range(110000)]
total = 0
for weight, u, v in sorted(edges):
    a, b = root(u), root(v)
    if a != b:
        if link[a] > link[b]:
            a, b = b, a
        link[a] += link[b]
        link[b] = a
        total += weight
print(total)
