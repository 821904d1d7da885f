import random

random.seed(12)
s = "".join(random.choices("ab", k=700000))
border = [0] * len(s)
k = 0
for i in range(1, len(s)):
    while k and s[i] != s[k]:
        k = border[k - 1]
    if s[i] == s[k]:
        k += 1
    border[i] = k
print(sum(border))
