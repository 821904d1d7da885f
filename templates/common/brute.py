"""A solution that is slow but plainly right."""

input()
print(sum(map(int, input().split())))
