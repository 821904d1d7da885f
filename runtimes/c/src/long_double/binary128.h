/* How `long double` gets x86's results.
 *
 * The compiler stores a long double as IEEE binary128, whose significand has 113 bits, and calls a
 * routine for each operation. x87 has the same range of exponents and a significand of 64 bits. So
 * an x87 number is a binary128 number whose last 49 bits are zero, subnormal numbers included, and
 * the routines round each result to such a number. They round their operands too, because the
 * compiler gives a literal such as 0.1L all 113 bits. */
#pragma once
#include "../wide.h"

#define SIGN ((u64)1 << 63)
/* The significand's leading bit, which is not stored, as a bit of the high half. */
#define HIDDEN ((u64)1 << 48)
#define ZERO ((pair){0, 0})
#define ONE ((pair){1, 0})
enum { BIAS = 16383, SPECIAL = 0x7fff, UNUSED_BITS = 49 };

/* A processor has instructions for its own long double, so the meter charges a call to one of these
 * exports as an instruction. They are linked into every program, so that no other function can take
 * such a name. */
#define FLAT(name) __attribute__((export_name(#name))) name
#define OPERANDS u64 a_low, u64 a_high, u64 b_low, u64 b_high

/* While this is set, the routines keep all 113 bits. The library sets it where it needs guard bits.
 * It starts out set in a program that uses __float128, for which the compiler calls the same routines. */
extern int __quad_precision;

enum operation { SUM, PRODUCT, QUOTIENT };

/* A finite number that is not zero. `kept` has 113 bits, and `rest` holds what lies below them. */
typedef struct { u64 sign; int64_t exponent; pair kept; u64 rest; } exact;

/* quad.c. For a sum, `a` must be at least as large as `b`. */
void __quad_add(pair *result, OPERANDS);
void __quad_multiply(pair *result, OPERANDS);
void __quad_divide(pair *result, OPERANDS);
void __quad_sqrt(pair *result, u64 low, u64 high);
/* These take any operands and round to the precision in force, but are slow. */
void __calculate_slowly(pair *result, enum operation operation, OPERANDS);
pair __pack_slowly(exact number);

/* conversions.c */
void __extenddftf2(pair *result, double number);

INLINE u64 exponent_of(u64 high) { return high << 1 >> 49; }
INLINE int is_normal(u64 exponent) { return exponent - 1 < SPECIAL - 1; }
INLINE int is_zero(u64 low, u64 high) { return !(low | high << 1); }
INLINE int is_nan(u64 low, u64 high) { return (high << 1 | !!low) > (u64)SPECIAL << 49; }
INLINE int has_unused_bits(u64 low) { return low << (64 - UNUSED_BITS) != 0; }

/* The first 64 bits of a normal number's significand. */
INLINE u64 significand_of(pair bits) { return SIGN | bits.high << (64 - UNUSED_BITS) | bits.low >> UNUSED_BITS; }

/* The nearest x87 number, or the even one of two. A carry raises the exponent, as far as infinity. */
INLINE pair to_x87(pair bits) {
  if (RARELY(exponent_of(bits.high) == SPECIAL)) return bits;
  u64 last_place = (u64)1 << UNUSED_BITS, is_odd = bits.low >> UNUSED_BITS & 1;
  bits = add(bits, (pair){last_place / 2 - 1 + is_odd, 0});
  return (pair){bits.low & -last_place, bits.high};
}

/* An operand, rounded to the precision in force. */
INLINE pair operand(u64 low, u64 high) {
  if (RARELY(has_unused_bits(low)) && !__quad_precision) return to_x87((pair){low, high});
  return (pair){low, high};
}

/* Tables are full of zeros, so the commonest operations on them avoid the slow way.
 * Returns whether this was one. For a sum, `a` must be at least as large as `b`. */
INLINE int calculate_with_zero(pair *result, enum operation operation, pair a, pair b) {
  int a_is_normal = is_normal(exponent_of(a.high)), b_is_normal = is_normal(exponent_of(b.high));
  int a_is_zero = is_zero(a.low, a.high), b_is_zero = is_zero(b.low, b.high);
  if (operation == SUM) {
    int a_is_positive_zero = !(a.low | a.high);
    if (!b_is_zero || !(a_is_normal || a_is_positive_zero)) return 0;
    *result = a;
    return 1;
  }
  if (!(a_is_zero && b_is_normal) && !(operation == PRODUCT && a_is_normal && b_is_zero)) return 0;
  *result = (pair){0, (a.high ^ b.high) & SIGN};
  return 1;
}
