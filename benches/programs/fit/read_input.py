def main():
    n = int(input())
    total = 0
    for _ in range(n // 4):
        x = int(input())
        total += x
    print(total)


main()
