import random


def merge_sort(a):
    if len(a) < 2:
        return a
    left, right = merge_sort(a[: len(a) // 2]), merge_sort(a[len(a) // 2 :])
    merged, i = [], 0
    for x in right:
        while i < len(left) and left[i] <= x:
            merged.append(left[i])
            i += 1
        merged.append(x)
    return merged + left[i:]


random.seed(28)
ordered = merge_sort([random.getrandbits(30) for _ in range(100000)])
print(sum(i * x for i, x in enumerate(ordered)))
