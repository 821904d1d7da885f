def catalan_sum(n):
    value = total = 1
    for i in range(n):
        value = value * (4 * i + 2) // (i + 2)
        total += value
    return total


result = catalan_sum(26000)
print(result.bit_length(), result % (10**9 + 7))
