/* The compiler's routines that convert to and from long double. binary128.h has the idea. */
#include "binary128.h"

INLINE pair from_integer(u64 sign, u64 size) {
  if (!size) return ZERO;
  u64 zeros = __builtin_clzl(size), top = size << zeros;
  return (pair){top << 49, (sign & SIGN) | (((BIAS + 62 - zeros) << 48) + (top >> 15))};
}

void FLAT(__floatditf)(pair *result, int64_t number) { *result = from_integer(number, number < 0 ? -(u64)number : number); }
void FLAT(__floatsitf)(pair *result, int32_t number) { *result = from_integer(number, __builtin_labs(number)); }
void FLAT(__floatunditf)(pair *result, u64 number) { *result = from_integer(0, number); }
void FLAT(__floatunsitf)(pair *result, uint32_t number) { *result = from_integer(0, number); }

static pair from_wide_integer(u64 sign, pair size) {
  if (!size.high) return from_integer(sign, size.low);
  u64 zeros = __builtin_clzl(size.high);
  pair top = shift_left(size, zeros);
  return __pack_slowly((exact){sign, BIAS + 127 - zeros, shift_right(top, 15), top.low << 49});
}

void __floatuntitf(pair *result, u64 low, u64 high) { *result = from_wide_integer(0, (pair){low, high}); }

void __floattitf(pair *result, u64 low, u64 high) {
  pair number = {low, high};
  *result = from_wide_integer(high, high & SIGN ? subtract(ZERO, number) : number);
}

void FLAT(__extenddftf2)(pair *result, double number) {
  u64 bits = __builtin_bit_cast(u64, number), exponent = bits << 1 >> 53;
  if (RARELY(!exponent)) {
    *result = from_integer(0, bits & ~SIGN);
    result->high = (result->high ? result->high - 1074 * HIDDEN : 0) | (bits & SIGN);
  } else {
    u64 rebias = exponent == 0x7ff ? SPECIAL - 0x7ff : BIAS - 1023;
    *result = (pair){bits << 60, (bits & SIGN) | ((bits << 1 >> 5) + rebias * HIDDEN)};
  }
}

/* The bits, less the sign, of the nearest number in a format that stores `precision` bits of its
 * significand and adds `bias` to its exponent. */
INLINE u64 to_smaller_format(pair bits, int precision, int bias) {
  int64_t exponent = exponent_of(bits.high) - BIAS + bias, special = 2 * bias + 1;
  u64 significand = significand_of(bits) | has_unused_bits(bits.low), dropped = 63 - precision;
  if (RARELY(exponent >= special)) return special << precision | (u64)is_nan(bits.low, bits.high) << (precision - 1);
  if (RARELY(exponent < 1)) {
    dropped += 1 - exponent;
    if (dropped >= 64) return dropped == 64 && significand > SIGN;
    exponent = 1;
  }
  u64 kept = significand >> dropped, rest = significand << (64 - dropped);
  return ((exponent - 1) << precision) + kept + ((rest | (kept & 1)) > SIGN);
}

double __trunctfdf2(u64 low, u64 high) {
  return __builtin_bit_cast(double, (high & SIGN) | to_smaller_format(operand(low, high), 52, 1023));
}

float __trunctfsf2(u64 low, u64 high) {
  return __builtin_bit_cast(float, (uint32_t)((high & SIGN) >> 32 | to_smaller_format(operand(low, high), 23, 127)));
}

/* Truncates. As on x86, whatever does not fit becomes the least integer. */
INLINE int64_t to_integer(pair bits) {
  int64_t power = exponent_of(bits.high) - BIAS;
  if (power < 0) return 0;
  if (RARELY(power >= 63)) return INT64_MIN;
  int64_t size = significand_of(bits) >> (63 - power);
  return bits.high & SIGN ? -size : size;
}

int64_t __fixtfdi(u64 low, u64 high) { return to_integer(operand(low, high)); }
uint32_t __fixunstfsi(u64 low, u64 high) { return to_integer(operand(low, high)); }

int32_t __fixtfsi(u64 low, u64 high) {
  int64_t number = to_integer(operand(low, high));
  return number == (int32_t)number ? number : INT32_MIN;
}

u64 __fixunstfdi(u64 low, u64 high) {
  pair bits = operand(low, high);
  int64_t power = exponent_of(bits.high) - BIAS;
  if (power < 63 || bits.high & SIGN || is_nan(bits.low, bits.high)) return to_integer(bits);
  return power == 63 ? significand_of(bits) : 0;
}

void __fixtfti(pair *result, u64 low, u64 high) {
  pair bits = operand(low, high), top = {bits.low << 15, significand_of(bits)}, size;
  int64_t power = exponent_of(bits.high) - BIAS;
  if (power < 0 || power > 127) size = ZERO;
  else if (power < 64) size = (pair){top.high >> (63 - power), 0};
  else size = shift_right(top, 127 - power);
  *result = high & SIGN ? subtract(ZERO, size) : size;
}

void __fixunstfti(pair *, u64, u64) __attribute__((alias("__fixtfti")));
