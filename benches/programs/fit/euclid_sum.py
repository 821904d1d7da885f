def euclid(a, b):
    while b:
        a, b = b, a % b
    return a


total = 0
for a in range(1, 1100):
    for b in range(1, a + 1):
        total += euclid(a, b)
print(total)
