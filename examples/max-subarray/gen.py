"""Called with a seed, or with a size and a seed."""

import random
import sys

random.seed(int(sys.argv[-1]))
size = int(sys.argv[1]) if len(sys.argv) > 2 else random.randint(1, 30)
highest = random.randint(-20, 100)
print(size)
print(*(random.randint(-100, highest) for _ in range(size)))
