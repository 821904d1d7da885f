import random

random.seed(8)
capacity = 10000
best = [0] * (capacity + 1)
for _ in range(100):
    weight, value = random.randint(1, 500), random.randint(1, 10**6)
    for w in range(capacity, weight - 1, -1):
        best[w] = max(best[w], best[w - weight] + value)
print(best[capacity])
