/* Arithmetic with all 113 bits, and the rare cases of x87's: subnormal numbers, infinities and NaNs. */
#include "binary128.h"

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

pair __pack_slowly(exact number) {
  if (number.exponent >= SPECIAL) return (pair){0, (number.sign & SIGN) | SPECIAL * HIDDEN};
  if (number.exponent < -120) return (pair){0, number.sign & SIGN};
  for (; number.exponent < 1; number.exponent++) {
    number.rest = number.kept.low << 63 | !!number.rest;
    number.kept = shift_right(number.kept, 1);
  }
  if (__quad_precision) return pack(number);
  /* Rounding to 113 bits first could make a tie of what is none, so the last bit only marks a rest. */
  number.kept.low |= !!number.rest;
  number.rest = 0;
  return to_x87(pack(number));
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

INLINE exact apply(enum operation operation, exact a, exact b) {
  return operation == SUM ? sum(a, b) : operation == PRODUCT ? product(a, b) : quotient(a, b);
}

/* With a zero, an infinity or a NaN among the operands, only their kinds matter, and doubles have the same. */
static double kind_of(pair bits) {
  double size = is_nan(bits.low, bits.high) ? __builtin_nan("") : exponent_of(bits.high) == SPECIAL ? __builtin_inf() : !is_zero(bits.low, bits.high);
  return bits.high & SIGN ? -size : size;
}

__attribute__((noinline)) void __calculate_slowly(pair *result, enum operation operation, OPERANDS) {
  pair a = {a_low, a_high}, b = {b_low, b_high};
  double left = kind_of(a), right = kind_of(b);
  if (__builtin_fabs(left) == 1 && __builtin_fabs(right) == 1) *result = __pack_slowly(apply(operation, unpack_any(a), unpack_any(b)));
  else if (operation == SUM && __builtin_fabs(left) == 1) *result = a;
  else __extenddftf2(result, operation == SUM ? left + right : operation == PRODUCT ? left * right : left / right);
}

INLINE void calculate(pair *result, enum operation operation, OPERANDS) {
  pair a = {a_low, a_high}, b = {b_low, b_high};
  if (!RARELY(!is_normal(exponent_of(a.high)) || !is_normal(exponent_of(b.high)))) {
    exact number = apply(operation, unpack(a), unpack(b));
    if (!RARELY(!is_normal(number.exponent))) {
      *result = pack(number);
      return;
    }
  }
  if (!calculate_with_zero(result, operation, a, b)) __calculate_slowly(result, operation, a.low, a.high, b.low, b.high);
}

void FLAT(__quad_add)(pair *result, OPERANDS) { calculate(result, SUM, a_low, a_high, b_low, b_high); }
void FLAT(__quad_multiply)(pair *result, OPERANDS) { calculate(result, PRODUCT, a_low, a_high, b_low, b_high); }
void FLAT(__quad_divide)(pair *result, OPERANDS) { calculate(result, QUOTIENT, a_low, a_high, b_low, b_high); }

/* As in division, the digits are guessed in double, each from what the square of the others leaves. */
void FLAT(__quad_sqrt)(pair *result, u64 low, u64 high) {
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
