"""Prints one of each kind of random value."""

import fuelrun

random = fuelrun.Random()
size = random.integer(2, 9)
print(size)
print(*random.array(size, -50, 50))
print(random.string(size, "abc"))
print(*random.permutation(size))
for edge in random.tree(size) + random.graph(size, size):
    print(*edge)
