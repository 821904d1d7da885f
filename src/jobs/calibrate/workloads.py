"""The kinds of work that contest solutions do, each for some tens of milliseconds.

It prints a line for each: the name, and the CPU seconds.
"""

from __future__ import annotations

import heapq
import math
import time
from collections import deque
from random import Random

MODULUS = 1_000_000_007


def sorting(random: Random) -> int:
    pairs = [(random.getrandbits(10), random.getrandbits(30)) for _ in range(40_000)]
    pairs.sort()
    return pairs[0][1]


def counting(random: Random) -> int:
    counts: dict[int, int] = {}
    for _ in range(250_000):
        key = random.getrandbits(14)
        counts[key] = counts.get(key, 0) + 1
    return len(counts)


def knapsack(random: Random) -> int:
    best = [0] * 4000
    for _ in range(60):
        weight, value = random.getrandbits(7) + 1, random.getrandbits(16)
        for room in range(len(best) - 1, weight - 1, -1):
            best[room] = max(best[room], best[room - weight] + value)
    return best[-1]


def modular_products(random: Random) -> int:
    product = random.getrandbits(20) + 1
    for factor in range(1, 500_000):
        product = (product * factor + 1) % MODULUS
    return product


def grid_search(random: Random) -> int:
    size = 250
    is_open = [[random.getrandbits(3) > 0 for _ in range(size)] for _ in range(size)]
    pending = deque((0, column) for column in range(size))
    reached = 0
    while pending:
        row, column = pending.popleft()
        reached += 1
        for y, x in ((row + 1, column), (row - 1, column), (row, column + 1), (row, column - 1)):
            if 0 <= y < size and 0 <= x < size and is_open[y][x]:
                is_open[y][x] = False
                pending.append((y, x))
    return reached


def priority_queue(random: Random) -> int:
    heap: list[int] = []
    for _ in range(50_000):
        heapq.heappush(heap, random.getrandbits(20))
    while len(heap) > 1:
        heapq.heappush(heap, heapq.heappop(heap) + heapq.heappop(heap))
    return heap[0]


def recursion(random: Random) -> int:
    items = [random.getrandbits(8) for _ in range(18)]

    def count_subsets(index: int, room: int) -> int:
        if index == len(items):
            return 1 if room >= 0 else 0
        return count_subsets(index + 1, room) + count_subsets(index + 1, room - items[index])

    return count_subsets(0, sum(items) // 2)


def geometry(random: Random) -> int:
    points = [(random.random(), random.random()) for _ in range(550)]
    total = 0.0
    for x, y in points:
        for other_x, other_y in points:
            across, up = x - other_x, y - other_y
            total += math.sqrt(across * across + up * up)
    return int(total)


def formatting(random: Random) -> int:
    lines = [f"{random.getrandbits(30)} {random.getrandbits(10)}" for _ in range(50_000)]
    return sum(sum(map(int, line.split())) for line in lines)


WORKLOADS = (
    sorting,
    counting,
    knapsack,
    modular_products,
    grid_search,
    priority_queue,
    recursion,
    geometry,
    formatting,
)

for workload in WORKLOADS:
    start = time.process_time()
    workload(Random(1))
    print(workload.__name__, f"{time.process_time() - start:.6f}")
