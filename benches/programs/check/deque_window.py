import random
from collections import deque

random.seed(27)
a = [random.getrandbits(30) for _ in range(450000)]
window = deque()
total = 0
for i, x in enumerate(a):
    while window and a[window[-1]] <= x:
        window.pop()
    window.append(i)
    if window[0] <= i - 1000:
        window.popleft()
    total += a[window[0]]
print(total)
