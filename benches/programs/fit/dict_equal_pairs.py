import random

random.seed(5)
seen = {}
pairs = 0
for _ in range(500000):
    x = random.getrandbits(20)
    pairs += seen.get(x, 0)
    seen[x] = seen.get(x, 0) + 1
print(pairs, len(seen))
