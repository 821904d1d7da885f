def count_ways(coins, target):
    ways = [1] + [0] * target
    for coin in coins:
        for total in range(coin, target + 1):
            ways[total] = (ways[total] + ways[total - coin]) % 1000000007
    return ways[target]


coins = list(range(2, 102))
print(count_ways(coins, 28000))
