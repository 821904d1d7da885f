"""Accepts one integer from 2 to 100."""

import fuelrun

tokens = fuelrun.Tokens()
tokens.integer(2, 100)
if not tokens.at_end():
    fuelrun.reject("there is more than one token")
