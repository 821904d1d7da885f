import random

random.seed(14)
weights = [random.randint(1, 300) for _ in range(5000)]
reachable = 1
for weight in weights:
    reachable |= reachable << weight
half = sum(weights) // 2
lower = reachable & ((2 << half) - 1)
print(lower.bit_length() - 1, reachable.bit_count())
