import random

random.seed(1)
n = 2000
a = [random.getrandbits(20) for _ in range(n)]
total = 0
for i in range(n):
    for j in range(i):
        total += a[i] ^ a[j]
print(total)
