import random

random.seed(21)
n = 125
dist = [[random.randint(1, 100000) for _ in range(n)] for _ in range(n)]
for k in range(n):
    for i in range(n):
        for j in range(n):
            if dist[i][k] + dist[k][j] < dist[i][j]:
                dist[i][j] = dist[i][k] + dist[k][j]
print(sum(map(sum, dist)))
