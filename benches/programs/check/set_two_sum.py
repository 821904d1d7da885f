import random

random.seed(25)
a = [random.getrandbits(22) for _ in range(350000)]
values = set(a)
found = 0
for target in (4000000, 4200000, 4400000):
    for x in a:
        if target - x in values:
            found += 1
print(len(values), found)
