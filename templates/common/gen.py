"""Prints a random input. `fuelrun stress` shrinks a failure through the draws of `random`."""

import random
import sys

random.seed(int(sys.argv[-1]))
# `fuelrun estimate` passes a size before the seed.
size = int(sys.argv[1]) if len(sys.argv) > 2 else random.randint(1, 10)
print(size)
print(*(random.randint(-100, 100) for _ in range(size)))
