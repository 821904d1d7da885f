import random


def search(i, difference):
    if i == len(weights):
        return abs(difference)
    return min(search(i + 1, difference + weights[i]), search(i + 1, difference - weights[i]))


random.seed(29)
weights = [random.getrandbits(26) for _ in range(20)]
print(search(0, 0))
