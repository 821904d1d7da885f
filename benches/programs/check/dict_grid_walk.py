import random
from collections import defaultdict

random.seed(26)
moves = [(0, 1), (1, 0), (0, -1), (-1, 0)]
visits = defaultdict(int)
x = y = 0
for _ in range(550000):
    dx, dy = moves[random.getrandbits(2)]
    x, y = x + dx, y + dy
    visits[x, y] += 1
print(len(visits), max(visits.values()))
