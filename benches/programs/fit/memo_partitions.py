from functools import lru_cache


@lru_cache(maxsize=None)
def partitions(total, largest):
    if total == 0:
        return 1
    if total < 0 or largest == 0:
        return 0
    return (partitions(total - largest, largest) + partitions(total, largest - 1)) % 998244353


print(sum(partitions(total, 100) for total in range(3500)))
