import random

random.seed(7)
starts = [random.getrandbits(28) for _ in range(250000)]
intervals = [(start, start + random.getrandbits(14)) for start in starts]
taken = free_from = 0
for start, end in sorted(intervals, key=lambda interval: interval[1]):
    if start >= free_from:
        taken += 1
        free_from = end
print(taken)
