import heapq
import random

random.seed(6)
heap = [random.getrandbits(20) for _ in range(150000)]
heapq.heapify(heap)
cost = 0
while len(heap) > 1:
    merged = heapq.heappop(heap) + heapq.heappop(heap)
    cost += merged
    heapq.heappush(heap, merged)
print(cost)
