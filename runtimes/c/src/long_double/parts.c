/* See <bits/x87.h>. */
#include <bits/x87.h>
#include "binary128.h"

struct __x87 __x87_parts(long double x) {
  pair bits = to_x87(__builtin_bit_cast(pair, x));
  u64 significand = exponent_of(bits.high) ? significand_of(bits) : significand_of(bits) & ~SIGN;
  return (struct __x87){significand, bits.high >> 48};
}

long double __x87_number(struct __x87 parts) {
  u64 top = (uint16_t)parts.__sign_and_exponent, fraction = parts.__significand & ~SIGN;
  return __builtin_bit_cast(long double, ((pair){fraction << UNUSED_BITS, top << 48 | fraction >> (64 - UNUSED_BITS)}));
}
