total = 0
for n in range(1, 300000):
    digits = 0
    x = n
    while x:
        digits += x % 10
        x //= 10
    if digits % 7 == 0:
        total += n
print(total)
