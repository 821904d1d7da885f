import sys


def move(disks, source, target, spare):
    if disks:
        move(disks - 1, source, spare, target)
        lines.append(f"{disks} {source} {target}")
        move(disks - 1, spare, target, source)


lines = []
move(19, 1, 3, 2)
sys.stdout.write("\n".join(lines) + "\n")
