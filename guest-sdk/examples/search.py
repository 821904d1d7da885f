"""A binary search, measured apart from reading its input."""

import bisect

import fuelrun

tokens = fuelrun.Tokens()
values = [tokens.integer() for _ in range(tokens.integer())]
with fuelrun.Measured():
    place = bisect.bisect_left(values, 0)
print(place)
