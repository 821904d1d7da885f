import random
from itertools import permutations

random.seed(35)
n = 11
gain = [[random.randint(1, 100) for _ in range(n)] for _ in range(n)]
good = 0
for order in permutations(range(n), 6):
    score = 0
    for row, column in zip(gain, order):
        score += row[column]
    good += score > 330
print(good)
