from heapq import heappop, heappush
from random import getrandbits, seed

seed(24)
n = 1 << 15
adj = [[(getrandbits(15), getrandbits(16)) for _ in range(8)] for _ in range(n)]
dist = [10**18] * n
dist[0] = total = 0
heap = [(0, 0)]
while heap:
    d, v = heappop(heap)
    if d > dist[v]:
        continue
    total += d
    for u, w in adj[v]:
        if d + w < dist[u]:
            dist[u] = d + w
            heappush(heap, (d + w, u))
print(total)
