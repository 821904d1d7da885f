/* Exponentials and logarithms, right to about 85 of binary128's 113 bits.
 *
 * The C library runs this code, and the C++ compiler evaluates it for constant expressions, so it is
 * in both languages and calls no library. The including file says how
 * `SERIES` declares a function and `CONSTANT` a number. */
#pragma once

CONSTANT long double LN_2 = 0.693147180559945309417232121458176568L;

/* For -16382 to 16383. */
SERIES long double power_of_two(int exponent) { return __builtin_bit_cast(long double, (unsigned __int128)(exponent + 16383) << 112); }

/* In two steps, since the whole power may be out of range where the result is not. */
SERIES long double scaled(long double x, int twos) { return x * power_of_two(twos / 2) * power_of_two(twos - twos / 2); }

/* The logarithm to base 2, rounded down, of a number that is positive and finite. */
SERIES int binary_exponent(long double x) {
  int stored = (int)(__builtin_bit_cast(unsigned __int128, x) >> 112);
  return stored ? stored - 16383 : binary_exponent(x * power_of_two(128)) - 128;
}

/* e^x - 1, for x within ln(2) / 2 of 0. */
SERIES long double exponential_series(long double x) {
  long double sum = 1;
#pragma clang loop unroll(full)
  for (int term = 18; term > 1; term--) sum = 1 + sum * x * (1.0L / term);
  return sum * x;
}

/* ln((1 + x) / (1 - x)), for x within 0.172 of 0. */
SERIES long double logarithm_series(long double x) {
  long double square = x * x, sum = 0;
#pragma clang loop unroll(full)
  for (int odd = 31; odd > 0; odd -= 2) sum = sum * square + 2.0L / odd;
  return sum * x;
}

/* For a number that is positive and finite. */
SERIES long double logarithm(long double x) {
  int twos = binary_exponent(x);
  long double near_one = scaled(x, -twos);
  if ((double)near_one > 1.4142135623730951) {
    near_one *= 0.5L;
    twos++;
  }
  return logarithm_series((near_one - 1) / (near_one + 1)) + twos * LN_2;
}

/* For a finite number above -1. */
SERIES long double logarithm_of_one_plus(long double x) {
  return __builtin_fabs((double)x) < 0.29 ? logarithm_series(x / (2 + x)) : logarithm(1 + x);
}
