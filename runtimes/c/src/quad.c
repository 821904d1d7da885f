/* The compiler's routines for long double, which is IEEE binary128.
 *
 * A processor has instructions for its own long double, so the meter charges a call to one of
 * these exports as an instruction. This file is linked into every program, so that no other
 * function can take such a name. */
#include "wide.h"

#define SIGN ((u64)1 << 63)
#define HIDDEN ((u64)1 << 48)
#define ONE ((pair){1, 0})
enum { BIAS = 16383, SPECIAL = 0x7fff };

#define FLAT(name) __attribute__((export_name(#name))) name
#define OPERANDS u64 a_low, u64 a_high, u64 b_low, u64 b_high

/* A finite number that is not zero. `kept` has 113 bits, and `rest` holds what lies below them. */
typedef struct { u64 sign; int64_t exponent; pair kept; u64 rest; } exact;

INLINE u64 exponent_of(u64 high) { return high << 1 >> 49; }
INLINE int is_normal(u64 exponent) { return exponent - 1 < SPECIAL - 1; }
INLINE int is_zero(u64 low, u64 high) { return !(low | high << 1); }
INLINE int is_nan(u64 low, u64 high) { return (high << 1 | !!low) > (u64)SPECIAL << 49; }
INLINE exact unpack(pair bits) { return (exact){bits.high, exponent_of(bits.high), {bits.low, bits.high % HIDDEN | HIDDEN}}; }

/* A carry raises the exponent, as far as infinity. */
INLINE pair pack(exact number) {
  u64 up = (number.rest | (number.kept.low & 1)) > SIGN;
  return add(number.kept, (pair){up, (number.sign & SIGN) | (u64)(number.exponent - 1) << 48});
}

static exact unpack_any(pair bits) {
  exact number = unpack(bits);
  if (number.exponent) return number;
  number.kept.high -= HIDDEN;
  for (number.exponent = 1; number.kept.high < HIDDEN; number.exponent--) number.kept = shift_left(number.kept, 1);
  return number;
}

static pair pack_any(exact number) {
  if (number.exponent >= SPECIAL) return (pair){0, (number.sign & SIGN) | SPECIAL * HIDDEN};
  if (number.exponent < -120) return (pair){0, number.sign & SIGN};
  for (; number.exponent < 1; number.exponent++)
    number.rest = number.kept.low << 63 | !!number.rest, number.kept = shift_right(number.kept, 1);
  return pack(number);
}

/* `a` is at least as large as `b`. If they cancel, the exponent is far below any number's. */
INLINE exact sum(exact a, exact b) {
  u64 gap = a.exponent - b.exponent, opposed = (int64_t)(a.sign ^ b.sign) >> 63;
  pair large = shift_left(a.kept, 14), small = shift_left(b.kept, 14);
  if (RARELY(gap >= 64)) small = (pair){gap < 127 ? small.high | !!small.low : 1, 0}, gap = gap < 127 ? gap - 64 : 0;
  u64 lost = small.low << 1 << (63 - gap) != 0;
  small = shift_right(small, gap);
  /* The larger one's last bits are free to take the 1 that completes a negation. */
  pair total = add((pair){large.low - opposed, large.high}, (pair){(small.low | lost) ^ opposed, small.high ^ opposed});
  if (RARELY(!total.high)) {
    if (!total.low) return (exact){0, -BIAS};
    total = (pair){0, total.low}, a.exponent -= 64;
  }
  u64 zeros = __builtin_clzl(total.high);
  total = shift_left(total, zeros);
  return (exact){a.sign, a.exponent + 1 - zeros, shift_right(total, 15), total.low << 49};
}

INLINE exact product(exact a, exact b) {
  pair left = shift_left(a.kept, 15), right = b.kept;
  pair lowest = multiply(left.low, right.low), middle = add(multiply(left.high, right.low), (pair){lowest.high, 0});
  pair rest = add(multiply(left.low, right.high), (pair){middle.low, 0});
  pair top = add(add(multiply(left.high, right.high), (pair){middle.high, 0}), (pair){rest.high, 0});
  u64 is_long = top.high >> 48, is_short = is_long ^ 1;
  top = (pair){top.low << is_short | (rest.low >> 63 & is_short), top.high << is_short | (top.low >> 63 & is_short)};
  return (exact){a.sign ^ b.sign, a.exponent + b.exponent - BIAS + is_long, top, rest.low << is_short | !!lowest.low};
}

/* Long division by three digits of 38 bits. Each is guessed in double, and errs downwards by at most one. */
INLINE exact quotient(exact a, exact b) {
  u64 is_short = subtract(a.kept, b.kept).high >> 63;
  pair rest = shift_left(a.kept, is_short), digits = {0, 0};
  double reciprocal = 0x1p38 * (1 - 0x1p-46) / (int64_t)b.kept.high;
#pragma clang loop unroll(full)
  for (int step = 0; step < 3; step++) {
    u64 digit = (int64_t)((int64_t)rest.high * reciprocal);
    pair taken = multiply(digit, b.kept.low);
    rest = subtract(shift_left(rest, 38), (pair){taken.low, taken.high + digit * b.kept.high});
    digits = add(shift_left(digits, 38), (pair){digit, 0});
  }
  pair over = subtract(rest, b.kept);
  if (RARELY(!(over.high & SIGN))) rest = over, digits = add(digits, ONE);
  u64 below = digits.low << 62 | !!(rest.low | rest.high);
  return (exact){a.sign ^ b.sign, a.exponent - b.exponent + BIAS - is_short, shift_right(digits, 2), below};
}

enum operation { SUM, PRODUCT, QUOTIENT };

INLINE exact apply(enum operation operation, exact a, exact b) {
  return operation == SUM ? sum(a, b) : operation == PRODUCT ? product(a, b) : quotient(a, b);
}

/* With a zero, an infinity or a NaN among the operands, only their kinds matter, and doubles have the same. */
static double kind_of(pair bits) {
  double size = is_nan(bits.low, bits.high) ? __builtin_nan("") : exponent_of(bits.high) == SPECIAL ? __builtin_inf() : !is_zero(bits.low, bits.high);
  return bits.high & SIGN ? -size : size;
}

void FLAT(__extenddftf2)(pair *result, double number);

__attribute__((noinline)) static void apply_to_any(pair *result, enum operation operation, OPERANDS) {
  pair a = {a_low, a_high}, b = {b_low, b_high};
  double left = kind_of(a), right = kind_of(b);
  if (__builtin_fabs(left) == 1 && __builtin_fabs(right) == 1) *result = pack_any(apply(operation, unpack_any(a), unpack_any(b)));
  else if (operation == SUM && __builtin_fabs(left) == 1) *result = a;
  else __extenddftf2(result, operation == SUM ? left + right : operation == PRODUCT ? left * right : left / right);
}

INLINE void calculate(pair *result, enum operation operation, pair a, pair b) {
  int a_is_normal = is_normal(exponent_of(a.high)), b_is_normal = is_normal(exponent_of(b.high));
  if (!RARELY(!a_is_normal || !b_is_normal)) {
    exact number = apply(operation, unpack(a), unpack(b));
    if (!RARELY(!is_normal(number.exponent))) return (void)(*result = pack(number));
  }
  /* Tables are full of zeros. */
  if (operation == SUM && is_zero(b.low, b.high) && (a_is_normal || !(a.low | a.high))) *result = a;
  else if (operation != SUM && b_is_normal && is_zero(a.low, a.high)) *result = (pair){0, (a.high ^ b.high) & SIGN};
  else if (operation == PRODUCT && a_is_normal && is_zero(b.low, b.high)) *result = (pair){0, (a.high ^ b.high) & SIGN};
  else apply_to_any(result, operation, a.low, a.high, b.low, b.high);
}

INLINE void add_in_order(pair *result, pair a, pair b) {
  int swap = subtract((pair){a.low, a.high & ~SIGN}, (pair){b.low, b.high & ~SIGN}).high >> 63;
  calculate(result, SUM, (pair){swap ? b.low : a.low, swap ? b.high : a.high}, (pair){swap ? a.low : b.low, swap ? a.high : b.high});
}

void FLAT(__addtf3)(pair *result, OPERANDS) { add_in_order(result, (pair){a_low, a_high}, (pair){b_low, b_high}); }
void FLAT(__subtf3)(pair *result, OPERANDS) { add_in_order(result, (pair){a_low, a_high}, (pair){b_low, b_high ^ SIGN}); }
void FLAT(__multf3)(pair *result, OPERANDS) { calculate(result, PRODUCT, (pair){a_low, a_high}, (pair){b_low, b_high}); }
void FLAT(__divtf3)(pair *result, OPERANDS) { calculate(result, QUOTIENT, (pair){a_low, a_high}, (pair){b_low, b_high}); }

/* As in division, the digits are guessed in double, each from what the square of the others leaves. */
void FLAT(__sqrttf2)(pair *result, u64 low, u64 high) {
  pair bits = {low, high};
  double kind = kind_of(bits);
  if (RARELY(kind != 1)) return __extenddftf2(result, __builtin_sqrt(kind));
  exact number = RARELY(!exponent_of(high)) ? unpack_any(bits) : unpack(bits);
  u64 is_odd = ~number.exponent & 1;
  pair square = shift_left(number.kept, is_odd);
  double whole = __builtin_sqrt((int64_t)square.high), reciprocal = 0x1p-1 / whole;
  /* The root has 47 bits, then 81, then 115; what it leaves of the square may be negative. */
  u64 first = (int64_t)(whole * 0x1p22);
  pair root = {first, 0}, rest = subtract(shift_right(square, 20), multiply(first, first));
  rest = add(shift_left(rest, 20), (pair){square.low & 0xfffff, 0});
#pragma clang loop unroll(full)
  for (int step = 0; step < 2; step++) {
    double left = step ? (int64_t)shift_right(rest, 32).low * 0x1p10 : (int64_t)shift_right(rest, 12).low * 0x1p4;
    int64_t digit = left * reciprocal;
    pair widened = shift_left(root, 34), wide_digit = {digit, digit >> 63};
    root = add(widened, wide_digit);
    pair sum = add(widened, root), taken = multiply(sum.low, digit);
    taken.high += sum.high * digit + sum.low * wide_digit.high;
    rest = subtract(step ? (pair){0, rest.low << 4} : shift_left(rest, 48), taken);
  }
  /* Neighbouring squares differ by twice the smaller root, plus one. */
  while (rest.high & SIGN) root = subtract(root, ONE), rest = add(rest, add(shift_left(root, 1), ONE));
  for (pair over; !((over = subtract(rest, add(shift_left(root, 1), ONE))).high & SIGN); root = add(root, ONE)) rest = over;
  int64_t exponent = (number.exponent - (int64_t)is_odd + BIAS) / 2;
  *result = pack((exact){0, exponent, shift_right(root, 2), root.low << 62 | !!(rest.low | rest.high)});
}

void sqrtl(pair *, u64, u64) __attribute__((alias("__sqrttf2")));

INLINE pair from_integer(u64 sign, u64 size) {
  if (!size) return (pair){0, 0};
  u64 zeros = __builtin_clzl(size), top = size << zeros;
  return (pair){top << 49, (sign & SIGN) | (((BIAS + 62 - zeros) << 48) + (top >> 15))};
}

void FLAT(__floatditf)(pair *result, int64_t number) { *result = from_integer(number, number < 0 ? -(u64)number : number); }
void FLAT(__floatsitf)(pair *result, int32_t number) { *result = from_integer(number, __builtin_labs(number)); }
void FLAT(__floatunditf)(pair *result, u64 number) { *result = from_integer(0, number); }
void FLAT(__floatunsitf)(pair *result, uint32_t number) { *result = from_integer(0, number); }

void FLAT(__extenddftf2)(pair *result, double number) {
  u64 bits = __builtin_bit_cast(u64, number), exponent = bits << 1 >> 53;
  if (RARELY(!exponent)) {
    *result = from_integer(0, bits & ~SIGN);
    result->high = (result->high ? result->high - 1074 * HIDDEN : 0) | (bits & SIGN);
  } else *result = (pair){bits << 60, (bits & SIGN) | ((bits << 1 >> 5) + (exponent == 0x7ff ? SPECIAL - 0x7ff : BIAS - 1023) * HIDDEN)};
}

INLINE int compare(OPERANDS, int unordered) {
  if (RARELY(is_nan(a_low, a_high) || is_nan(b_low, b_high))) return unordered;
  if (is_zero(a_low | b_low, a_high | b_high)) return 0;
  int order = a_high != b_high ? ((int64_t)a_high > (int64_t)b_high ? 1 : -1) : (a_low > b_low) - (a_low < b_low);
  return a_high & b_high & SIGN ? -order : order;
}

#define COMPARISON(name, unordered) \
  int FLAT(name)(OPERANDS) { return compare(a_low, a_high, b_low, b_high, unordered); }
COMPARISON(__eqtf2, 1)
COMPARISON(__netf2, 1)
COMPARISON(__lttf2, 1)
COMPARISON(__letf2, 1)
COMPARISON(__gttf2, -1)
COMPARISON(__getf2, -1)
