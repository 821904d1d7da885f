n = int(input())
best = records = even = 0
for _ in range(n // 4):
    x = int(input())
    if x > best:
        best = x
        records += 1
    if x % 2 == 0:
        even += 1
print(best, records, even)
