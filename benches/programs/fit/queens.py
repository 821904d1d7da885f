def place(row):
    if row == n:
        return 1
    ways = 0
    for c in range(n):
        if not (column[c] or rising[row + c] or falling[row - c]):
            column[c] = rising[row + c] = falling[row - c] = True
            ways += place(row + 1)
            column[c] = rising[row + c] = falling[row - c] = False
    return ways


total = 0
for n in range(1, 12):
    column, rising, falling = [False] * n, [False] * 2 * n, [False] * 2 * n
    total += place(0)
print(total)
