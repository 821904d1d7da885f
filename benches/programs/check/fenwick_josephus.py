n = 40000
tree = [i & -i for i in range(n + 1)]
rank = digest = 0
for alive in range(n, 0, -1):
    rank = (rank + 12345) % alive
    position, left = 0, rank
    for bit in range(15, -1, -1):
        ahead = position + (1 << bit)
        if ahead <= n and tree[ahead] <= left:
            position = ahead
            left -= tree[ahead]
    position += 1
    digest = (digest * 31 + position) % 1000000007
    while position <= n:
        tree[position] -= 1
        position += position & -position
print(digest)
