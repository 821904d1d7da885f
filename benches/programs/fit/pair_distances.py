import math
import random

random.seed(2)
points = [(random.random(), random.random()) for _ in range(1300)]
total = 0.0
for i, (x, y) in enumerate(points):
    for u, v in points[:i]:
        total += math.sqrt((x - u) ** 2 + (y - v) ** 2)
print(f"{total:.2f}")
