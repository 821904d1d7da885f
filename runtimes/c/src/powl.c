/* musl's powl for a 128-bit long double is only pow. Programs reach for it to get exact integer
 * powers up to 2^64, as they do on x86. */
#include <math.h>

long double powl(long double base, long double exponent) {
  if (!(fabsl(exponent) <= 16384) || exponent != (int)exponent) return pow(base, exponent);
  long double result = 1;
  for (int bits = fabsl(exponent); bits; bits >>= 1, base *= base)
    if (bits & 1) result *= base;
  return exponent < 0 ? 1 / result : result;
}
