"""The fuelrun guest SDK for Python. `import fuelrun` needs no set-up; README.md describes it."""

import math
import sys
from typing import NoReturn

try:
    from _host import draw, region
except ImportError:  # Under --native nothing is shrunk or measured.

    def draw(most: int, drawn: int) -> int:
        return drawn

    def region(inside: bool) -> None:
        pass


_MASK = (1 << 64) - 1


def _end_with(status: int, message: str) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(status)


def accept() -> NoReturn:
    """A checker's or a validator's verdicts are testlib's exit codes."""
    sys.exit(0)


def reject(message: str) -> NoReturn:
    _end_with(1, message)


def fail(message: str) -> NoReturn:
    _end_with(3, message)


class Tokens:
    """White-space separated tokens. A missing or malformed one ends the program with `status`."""

    def __init__(self, path: str | None = None, status: int = 3) -> None:
        with open(path or 0, "rb", closefd=bool(path)) as file:
            self._rest = file.read().split()[::-1]
        self._status = status

    def at_end(self) -> bool:
        return not self._rest

    def word(self) -> str:
        if not self._rest:
            _end_with(self._status, "a token is missing")
        return self._rest.pop().decode(errors="replace")

    def integer(self, low: int = -(1 << 63), high: int = (1 << 63) - 1) -> int:
        token = self._rest.pop() if self._rest else b""
        if not token.removeprefix(b"-").isdigit() or len(token) > 4000:
            _end_with(self._status, "expected an integer")
        value = int(token)
        if not low <= value <= high:
            _end_with(self._status, f"{value} is out of range")
        return value

    def real(self) -> float:
        try:
            value = float(self.word())
        except ValueError:
            value = math.nan
        return value if math.isfinite(value) else _end_with(self._status, "expected a number")


class Checker:
    """A checker's three files. A fault in the output rejects it; in the others, it is the judge's."""

    def __init__(self) -> None:
        self.input, self.output, self.answer = Tokens(sys.argv[1]), Tokens(sys.argv[2], 1), Tokens(sys.argv[3])


class Random:
    """Random draws that `fuelrun stress` can shrink. A seed gives the same ones in every language."""

    def __init__(self, seed: int | None = None) -> None:
        """By default the seed is the last argument, as it is under both default templates."""
        self._state = seed if seed is not None else int(sys.argv[-1]) if sys.argv[1:] else 0

    def integer(self, low: int, high: int) -> int:
        """From `low` to `high`, both included. It shrinks towards `low`."""
        # SplitMix64.
        bits = self._state = (self._state + 0x9E3779B97F4A7C15) & _MASK
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & _MASK
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & _MASK
        return low + draw(high - low, (bits ^ bits >> 31) * (high - low + 1) >> 64)

    def array(self, size: int, low: int, high: int) -> list[int]:
        return [self.integer(low, high) for _ in range(size)]

    def string(self, size: int, alphabet: str) -> str:
        return "".join(alphabet[index] for index in self.array(size, 0, len(alphabet) - 1))

    def permutation(self, size: int) -> list[int]:
        """Of 1 to `size`. It shrinks towards their own order."""
        values = list(range(1, size + 1))
        for index in range(1, size):
            other = index - self.integer(0, index)
            values[index], values[other] = values[other], values[index]
        return values

    def tree(self, size: int) -> list[tuple[int, int]]:
        """The edges of a tree on the vertices 1 to `size`."""
        return [(self.integer(1, vertex - 1), vertex) for vertex in range(2, size + 1)]

    def graph(self, size: int, count: int) -> list[tuple[int, int]]:
        """`count` different edges, or all that there are, with no loops."""
        edges: dict[tuple[int, int], None] = {}
        while len(edges) < min(count, size * (size - 1) // 2):
            to = self.integer(2, size)
            start = self.integer(1, to - 1)
            # The next free pair, not another draw: a shrunk draw would repeat for ever.
            while (start, to) in edges:
                start, to = (start + 1, to) if start + 1 < to else (1, to + 1 if to < size else 2)
            edges[start, to] = None
        return list(edges)


class Measured:
    """Inside `with Measured():`, `fuelrun estimate` measures. The rest of the run does not count."""

    def __enter__(self) -> None:
        region(True)

    def __exit__(self, *error: object) -> None:
        region(False)
