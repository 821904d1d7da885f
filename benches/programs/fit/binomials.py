MOD = 10**9 + 7
n = 300000
fact = [1] * (n + 1)
for i in range(1, n + 1):
    fact[i] = fact[i - 1] * i % MOD
inverse = [1] * (n + 1)
inverse[n] = pow(fact[n], MOD - 2, MOD)
for i in range(n, 0, -1):
    inverse[i - 1] = inverse[i] * i % MOD
print(sum(fact[n] * inverse[k] * inverse[n - k] % MOD for k in range(n + 1)))
