import random
from collections import deque

random.seed(4)
n = 1 << 16
adj = [[] for _ in range(n)]
for _ in range(3 * n):
    a, b = random.getrandbits(16), random.getrandbits(16)
    adj[a].append(b)
    adj[b].append(a)
dist = [-1] * n
dist[0] = 0
queue = deque([0])
while queue:
    v = queue.popleft()
    for u in adj[v]:
        if dist[u] < 0:
            dist[u] = dist[v] + 1
            queue.append(u)
print(sum(dist))
