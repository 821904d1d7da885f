import random

random.seed(10)
limit = 1 << 16
tree = [0] * (limit + 1)
inversions = 0
for i in range(70000):
    x = j = random.getrandbits(16) + 1
    inversions += i
    while j > 0:
        inversions -= tree[j]
        j -= j & -j
    while x <= limit:
        tree[x] += 1
        x += x & -x
print(inversions)
