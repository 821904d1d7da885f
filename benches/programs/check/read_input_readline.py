import sys

input = sys.stdin.readline


def main():
    n = int(input())
    buckets = [0] * 10
    for _ in range(n):
        buckets[int(input()) % 10] += 1
    print(*buckets)


main()
