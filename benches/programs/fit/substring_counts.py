import random
from collections import Counter

random.seed(13)
s = "".join(random.choices("abcd", k=150000))
total = 0
for length in range(4, 10):
    counts = Counter(s[i : i + length] for i in range(len(s) - length + 1))
    total += sum(c * c for c in counts.values())
print(total)
