"""Passes every draw of `random` by the host, which records it or replays a simpler one."""

import random
from typing import Any

import _host

FRACTIONS = 1 << 53
WIDEST = 1 << 64
real_bits = random.Random.getrandbits
real_fraction = random.Random.random


def offer(limit: int, drawn: int) -> int:
    """A draw wider than the host's 64 bits is offered by its leading ones."""
    if limit <= WIDEST:
        return _host.draw(limit - 1, drawn)
    shift = limit.bit_length() - 64
    chosen = _host.draw((limit - 1) >> shift, drawn >> shift)
    return drawn if chosen == drawn >> shift else chosen << shift


def below(self: random.Random, limit: int) -> int:
    """Consumes the generator as `random` does, so that recording changes no value."""
    drawn = limit
    while drawn >= limit:
        drawn = real_bits(self, limit.bit_length())
    return offer(limit, drawn)


def bits(self: random.Random, count: int) -> int:
    return offer(1 << count, real_bits(self, count))


def fraction(self: random.Random) -> float:
    return offer(FRACTIONS, int(real_fraction(self) * FRACTIONS)) / FRACTIONS


def install() -> None:
    generator: Any = random.Random
    generator._randbelow, generator.getrandbits, generator.random = below, bits, fraction
    # The module's functions were bound to the methods just replaced.
    shared = vars(random)["_inst"]
    vars(random).update(getrandbits=shared.getrandbits, random=shared.random)
