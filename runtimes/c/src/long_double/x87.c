/* The compiler's routines for arithmetic on long double and its comparison. binary128.h has the idea. */
#include "binary128.h"

/* float128.c overrides this. */
__attribute__((weak)) int __quad_precision = 0;

/* A finite number that is not zero. The significand's top bit is set, and `rest` holds what lies below it. */
typedef struct { u64 sign; int64_t exponent; u64 significand, rest; } extended;

INLINE extended unpack(pair bits) { return (extended){bits.high, exponent_of(bits.high), significand_of(bits)}; }

/* Rounds to nearest, and a tie to even. The significand's top bit is added to the exponent, as is a carry. */
INLINE pair pack(extended number) {
  u64 up = (number.rest | (number.significand & 1)) > SIGN;
  pair significand = {number.significand << UNUSED_BITS, number.significand >> (64 - UNUSED_BITS)};
  return add(significand, (pair){up << UNUSED_BITS, (number.sign & SIGN) | (u64)(number.exponent - 1) << 48});
}

/* No normal number has this exponent, so a result that has it is worked out again the slow way. */
#define UNSETTLED ((extended){0, 0})

/* `a` is at least as large as `b`, and they do not cancel. Both are lined up in 128 bits, one below the top. */
INLINE extended sum(extended a, extended b) {
  u64 gap = a.exponent - b.exponent, opposed = (int64_t)(a.sign ^ b.sign) >> 63;
  /* From a gap of 66, `b` is less than half the distance to either neighbour of `a`. */
  if (RARELY(gap >= 64)) return gap >= 66 ? a : UNSETTLED;
  pair small = shift_right((pair){b.significand << 63, b.significand >> 1}, gap);
  /* The larger one's last bits are free to take the 1 that completes a negation. */
  pair large = {(a.significand << 63) - opposed, a.significand >> 1};
  pair total = add(large, (pair){small.low ^ opposed, small.high ^ opposed});
  if (RARELY(!total.high)) {
    total = (pair){0, total.low};
    a.exponent -= 64;
  }
  u64 zeros = __builtin_clzl(total.high);
  total = shift_left(total, zeros);
  return (extended){a.sign, a.exponent + 1 - zeros, total.high, total.low};
}

INLINE extended product(extended a, extended b) {
  pair whole = multiply(a.significand, b.significand);
  u64 is_short = ~whole.high >> 63;
  u64 significand = whole.high << is_short | (whole.low >> 63 & is_short);
  return (extended){a.sign ^ b.sign, a.exponent + b.exponent - BIAS + 1 - is_short, significand, whole.low << is_short};
}

/* Long division by two digits, of 33 and 31 bits. Each is guessed in double, and errs downwards by at most one. */
INLINE extended quotient(extended a, extended b) {
  u64 divisor = b.significand, is_short = a.significand < divisor;
  double reciprocal = 0x1p33 * (1 - 0x1p-49) / (int64_t)(divisor >> 1);
  pair rest = shift_left((pair){a.significand, 0}, 32 + is_short);
  u64 first = (int64_t)((int64_t)(a.significand >> (2 - is_short)) * reciprocal);
  rest = subtract(rest, multiply(first, divisor));
  u64 second = (int64_t)((int64_t)shift_right(rest, 3).low * reciprocal);
  rest = subtract(shift_left(rest, 31), multiply(second, divisor));
  u64 significand = (first << 31) + second;
  if (RARELY(rest.high || rest.low >= divisor)) {
    significand++;
    rest.low -= divisor;
  }
  /* A quotient is never a tie. */
  u64 is_over_half = rest.low > divisor - rest.low;
  return (extended){a.sign ^ b.sign, a.exponent - b.exponent + BIAS - is_short, significand, -is_over_half};
}

/* A root in double that errs downwards, and one step of Newton's method, leave it short by at most one. */
INLINE extended root(extended number) {
  u64 has_odd_power = ~number.exponent & 1;
  pair square = has_odd_power ? (pair){0, number.significand} : (pair){number.significand << 63, number.significand >> 1};
  double quarter = __builtin_sqrt((int64_t)(square.high >> 2) * 0x1p62);
  u64 root = (u64)(int64_t)(quarter * (1 - 0x1p-50)) << 2;
  pair rest = subtract(square, multiply(root, root));
  root += (int64_t)((int64_t)shift_right(rest, 23).low * (0x1p20 * (1 - 0x1p-30) / quarter));
  rest = subtract(square, multiply(root, root));
  /* Neighbouring squares differ by twice the smaller root, plus one. */
  pair over = subtract(rest, (pair){root << 1 | 1, root >> 63});
  if (RARELY(!(over.high & SIGN))) {
    root++;
    rest = over;
  }
  u64 is_over_half = rest.high || rest.low > root;
  return (extended){0, (number.exponent - (int64_t)has_odd_power + BIAS) / 2, root, -is_over_half};
}

INLINE void calculate(pair *result, enum operation operation, pair a, pair b) {
  if (!RARELY(!is_normal(exponent_of(a.high)) || !is_normal(exponent_of(b.high)))) {
    if (operation == SUM && RARELY(a.low == b.low && (a.high ^ b.high) == SIGN)) {
      *result = ZERO;
      return;
    }
    extended left = unpack(a), right = unpack(b);
    extended number = operation == SUM ? sum(left, right) : operation == PRODUCT ? product(left, right) : quotient(left, right);
    if (!RARELY(!is_normal(number.exponent))) {
      *result = pack(number);
      return;
    }
  }
  if (!calculate_with_zero(result, operation, a, b)) __calculate_slowly(result, operation, a.low, a.high, b.low, b.high);
}

INLINE void add_in_order(pair *result, pair a, pair b) {
  int swap = subtract((pair){a.low, a.high & ~SIGN}, (pair){b.low, b.high & ~SIGN}).high >> 63;
  pair large = {swap ? b.low : a.low, swap ? b.high : a.high}, small = {swap ? a.low : b.low, swap ? a.high : b.high};
  if (RARELY(__quad_precision)) __quad_add(result, large.low, large.high, small.low, small.high);
  else calculate(result, SUM, large, small);
}

void FLAT(__addtf3)(pair *result, OPERANDS) { add_in_order(result, operand(a_low, a_high), operand(b_low, b_high)); }
void FLAT(__subtf3)(pair *result, OPERANDS) { add_in_order(result, operand(a_low, a_high), operand(b_low, b_high ^ SIGN)); }

void FLAT(__multf3)(pair *result, OPERANDS) {
  if (RARELY(__quad_precision)) __quad_multiply(result, a_low, a_high, b_low, b_high);
  else calculate(result, PRODUCT, operand(a_low, a_high), operand(b_low, b_high));
}

void FLAT(__divtf3)(pair *result, OPERANDS) {
  if (RARELY(__quad_precision)) __quad_divide(result, a_low, a_high, b_low, b_high);
  else calculate(result, QUOTIENT, operand(a_low, a_high), operand(b_low, b_high));
}

void FLAT(__sqrttf2)(pair *result, u64 low, u64 high) {
  pair bits = operand(low, high);
  if (RARELY(__quad_precision || bits.high & SIGN || !is_normal(exponent_of(bits.high)))) {
    __quad_sqrt(result, bits.low, bits.high);
    *result = operand(result->low, result->high);
  } else {
    *result = pack(root(unpack(bits)));
  }
}

void sqrtl(pair *, u64, u64) __attribute__((alias("__sqrttf2")));

INLINE int compare(pair a, pair b, int unordered) {
  if (RARELY(is_nan(a.low, a.high) || is_nan(b.low, b.high))) return unordered;
  if (is_zero(a.low | b.low, a.high | b.high)) return 0;
  int order = a.high != b.high ? ((int64_t)a.high > (int64_t)b.high ? 1 : -1) : (a.low > b.low) - (a.low < b.low);
  return a.high & b.high & SIGN ? -order : order;
}

#define COMPARISON(name, unordered) \
  int FLAT(name)(OPERANDS) { return compare(operand(a_low, a_high), operand(b_low, b_high), unordered); }
COMPARISON(__eqtf2, 1)
COMPARISON(__netf2, 1)
COMPARISON(__lttf2, 1)
COMPARISON(__letf2, 1)
COMPARISON(__gttf2, -1)
COMPARISON(__getf2, -1)
