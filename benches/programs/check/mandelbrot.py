def escape_time(cx, cy):
    x = y = 0.0
    for step in range(60):
        x, y = x * x - y * y + cx, 2 * x * y + cy
        if x * x + y * y > 4:
            return step
    return 60


print(sum(escape_time(i / 100 - 2, j / 100 - 1) for i in range(300) for j in range(200)))
