/* 128-bit division by a 64-bit divisor, which is nearly always the same modulus again. Its
 * reciprocal is kept, and a division is then two multiplications (Möller and Granlund, 2011). */
#include "wide.h"

void divide_widely(pair *quotient, u64, u64, u64, u64, pair *remainder) __asm__("__udivmodti4");

/* One 32-bit digit of long division by a divisor whose top bit is set. */
INLINE u64 next_digit(u64 *rest, u64 divisor) {
  u64 high = divisor >> 32, low = (uint32_t)divisor, digit = *rest / high, left = *rest - digit * high;
  while (!(left >> 32) && (digit >> 32 || digit * low > (left << 32 | UINT32_MAX))) digit--, left += high;
  *rest = (*rest << 32 | UINT32_MAX) - digit * divisor;
  return digit;
}

static struct known { u64 divisor, reciprocal; } known[8];

/* For a divisor that is not zero and fits 64 bits. */
INLINE pair divide_narrowly(pair number, u64 divisor, u64 *remainder) {
  pair quotient = {0, 0};
  if (!number.high) return *remainder = number.low % divisor, (pair){number.low / divisor, 0};
  if (number.high >= divisor) quotient.high = number.high / divisor, number.high %= divisor;
  int shift = __builtin_clzl(divisor);
  struct known *entry = &known[divisor * 0x9e3779b97f4a7c15 >> 61];
  divisor <<= shift;
  if (RARELY(entry->divisor != divisor)) {
    u64 rest = ~divisor, first = next_digit(&rest, divisor);
    *entry = (struct known){divisor, first << 32 | next_digit(&rest, divisor)};
  }
  number = shift_left(number, shift);
  pair guess = add(multiply(entry->reciprocal, number.high), number);
  u64 digit = guess.high + 1, rest = number.low - digit * divisor, too_large = -(u64)(rest > guess.low);
  digit += too_large, rest += too_large & divisor;
  if (RARELY(rest >= divisor)) digit++, rest -= divisor;
  *remainder = rest >> shift;
  return quotient.low = digit, quotient;
}

INLINE pair negated_if(int negative, pair number) {
  return negative ? subtract((pair){0, 0}, number) : number;
}

INLINE pair divide(pair number, pair divisor, int is_signed, int wants_remainder) {
  int number_negative = is_signed && number.high >> 63, divisor_negative = is_signed && divisor.high >> 63;
  number = negated_if(number_negative, number), divisor = negated_if(divisor_negative, divisor);
  pair quotient, remainder = {0, 0};
  if (RARELY(divisor.high != 0)) {
    static pair results[2];
    divide_widely(&results[0], number.low, number.high, divisor.low, divisor.high, &results[1]);
    quotient = results[0], remainder = results[1];
  } else quotient = divide_narrowly(number, divisor.low, &remainder.low);
  return wants_remainder ? negated_if(number_negative, remainder) : negated_if(number_negative != divisor_negative, quotient);
}

#define ROUTINE(name, is_signed, wants_remainder) \
  void name(pair *result, u64 low, u64 high, u64 divisor_low, u64 divisor_high) { \
    *result = divide((pair){low, high}, (pair){divisor_low, divisor_high}, is_signed, wants_remainder); \
  }

ROUTINE(__udivti3, 0, 0)
ROUTINE(__umodti3, 0, 1)
ROUTINE(__divti3, 1, 0)
ROUTINE(__modti3, 1, 1)
