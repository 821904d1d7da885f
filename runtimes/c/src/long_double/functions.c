/* The functions for which glibc uses x87's own instructions. Here they are worked out with 113 bits,
 * by musl or by transcendental.c, and rounded once. */
#define _GNU_SOURCE
#include <math.h>
#include <stdio.h>
#include "binary128.h"

static inline long double rounded(long double x) { return __builtin_bit_cast(long double, to_x87(__builtin_bit_cast(pair, x))); }

/* All the arithmetic is behind the call, so the compiler cannot move any across the changes of precision. */
#define IN_QUAD_PRECISION(call) \
  ({ \
    int previous = __quad_precision; \
    __quad_precision = 1; \
    long double result = call; \
    __quad_precision = previous; \
    rounded(result); \
  })

/* The functions are weak because they share a file, and a program may define any one of them. */
#define UNARY(name) \
  long double __quad_##name(long double); \
  weak long double name(long double x) { return IN_QUAD_PRECISION(__quad_##name(rounded(x))); }

#define BINARY(name) \
  long double __quad_##name(long double, long double); \
  weak long double name(long double x, long double y) { return IN_QUAD_PRECISION(__quad_##name(rounded(x), rounded(y))); }

UNARY(atanl)
UNARY(ceill)
UNARY(floorl)
UNARY(rintl)
UNARY(roundl)
UNARY(truncl)
BINARY(atan2l)
BINARY(fmodl)

long double __quad_f2xm1(long double);
long double __quad_fyl2x(long double, long double);
long double __quad_fyl2xp1(long double, long double);
long double __quad_floatscan(FILE *, int, int);
long double __quad_fmal(long double, long double, long double);
long double __quad_modfl(long double, long double *);

long double __f2xm1(long double x) { return IN_QUAD_PRECISION(__quad_f2xm1(rounded(x))); }
long double __fyl2x(long double y, long double x) { return IN_QUAD_PRECISION(__quad_fyl2x(rounded(y), rounded(x))); }
long double __fyl2xp1(long double y, long double x) { return IN_QUAD_PRECISION(__quad_fyl2xp1(rounded(y), rounded(x))); }
long double __floatscan(FILE *file, int type, int may_back_up) { return IN_QUAD_PRECISION(__quad_floatscan(file, type, may_back_up)); }
weak long double fmal(long double x, long double y, long double z) { return IN_QUAD_PRECISION(__quad_fmal(rounded(x), rounded(y), rounded(z))); }
weak long double modfl(long double x, long double *whole) { return IN_QUAD_PRECISION(__quad_modfl(rounded(x), whole)); }

/* The formula that glibc has on x86. */
long double __ieee754_acosl(long double x) { return atan2l(__builtin_fabsl(sqrtl((1 - x) * (1 + x))), x); }

weak long double nextafterl(long double from, long double toward) {
  if (isnan(from) || isnan(toward)) return from + toward;
  if (from == toward) return toward;
  pair bits = to_x87(__builtin_bit_cast(pair, from)), step = {(u64)1 << UNUSED_BITS, 0};
  if (from == 0) bits = (pair){step.low, toward < 0 ? SIGN : 0};
  else if ((from < toward) == (from > 0)) bits = add(bits, step);
  else bits = subtract(bits, step);
  return __builtin_bit_cast(long double, bits);
}
