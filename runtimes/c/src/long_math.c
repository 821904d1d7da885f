/* For a 128-bit long double, musl computes these in double. Here they have x87's 64 bits, and are
 * rounded to that, so that log10l(1000) is exactly 3 and powl(10, 18) exactly 10^18. */
#include <math.h>

#define LN_2 0.693147180559945309417232121458176568L
#define LN_10 2.302585092994045684017991454684364208L

static long double to_64_bits(long double x) {
  long double split = x * 0x1.0000000000008p49L;
  return isfinite(split) ? split - (split - x) : x;
}

static long double exponential(long double x) {
  if (!(fabsl(x) < 11500)) return exp(x);
  int twos = rint((double)x * M_LOG2E);
  long double rest = x - twos * LN_2, sum = 1;
#pragma clang loop unroll(full)
  for (int term = 18; term; term--) sum = 1 + sum * rest * (1.0L / term);
  return scalbnl(sum, twos);
}

/* The natural logarithm of x over 2^*twos, by the series of atanh. */
static long double reduced_logarithm(long double x, int *twos) {
  *twos = 0;
  if (!(x > 0) || isinf(x)) return log(x < 0 ? -1 : x);
  long double near_one = frexpl(x, twos);
  if (near_one < M_SQRT1_2) near_one *= 2, --*twos;
  long double ratio = (near_one - 1) / (near_one + 1), square = ratio * ratio, sum = 0;
#pragma clang loop unroll(full)
  for (int odd = 31; odd > 0; odd -= 2) sum = sum * square + 2.0L / odd;
  return sum * ratio;
}

static long double logarithm(long double x) {
  int twos;
  long double reduced = reduced_logarithm(x, &twos);
  return reduced + twos * LN_2;
}

long double expl(long double x) { return to_64_bits(exponential(x)); }
long double exp2l(long double x) { return to_64_bits(exponential(x * LN_2)); }
long double logl(long double x) { return to_64_bits(logarithm(x)); }
long double log2l(long double x) { return to_64_bits(logarithm(x) * (1 / LN_2)); }
long double log10l(long double x) { return to_64_bits(logarithm(x) * (1 / LN_10)); }

long double powl(long double base, long double exponent) {
  if (fabsl(exponent) <= 64 && exponent == (int)exponent) {
    long double result = 1;
    for (int bits = fabsl(exponent); bits; bits >>= 1, base *= base)
      if (bits & 1) result *= base;
    return to_64_bits(exponent < 0 ? 1 / result : result);
  }
  if (!isfinite(base) || !isfinite(exponent) || base == 0) return pow(base, exponent);
  if (base > 0 || exponent != truncl(exponent)) return expl(exponent * logarithm(base));
  return (fmodl(exponent, 2) ? -1 : 1) * expl(exponent * logarithm(-base));
}
