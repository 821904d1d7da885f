import random
from bisect import bisect_left

random.seed(15)
tails = []
for _ in range(500000):
    x = random.getrandbits(30)
    i = bisect_left(tails, x)
    if i == len(tails):
        tails.append(x)
    else:
        tails[i] = x
print(len(tails), sum(tails))
