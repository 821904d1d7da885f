import sys


def main() -> None:
    n, *values = map(int, sys.stdin.buffer.read().split())
    print(sum(values[:n]))


main()
