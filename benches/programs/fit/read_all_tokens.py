import sys


def main():
    tokens = sys.stdin.buffer.read().split()
    a = list(map(int, tokens[1:]))
    print(sum(a), min(a), max(a))


main()
