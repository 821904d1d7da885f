def factor_sum(n):
    total, d = 0, 2
    while d * d <= n:
        while n % d == 0:
            n //= d
            total += d
        d += 1
    return total + (n if n > 1 else 0)


print(sum(factor_sum(10**10 + i) for i in range(100)))
