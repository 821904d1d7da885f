def steps(x):
    count = 0
    while x != 1:
        x = 3 * x + 1 if x % 2 else x // 2
        count += 1
    return count


total = sum(steps(start) for start in range(1, 28000))
print(total)
