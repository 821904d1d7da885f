"""Accepts any two positive integers whose sum is the input."""

import fuelrun

files = fuelrun.Checker()
total = files.input.integer()
if files.output.integer(1, total) + files.output.integer(1, total) != total or not files.output.at_end():
    fuelrun.reject("the parts do not make the sum")
fuelrun.accept()
