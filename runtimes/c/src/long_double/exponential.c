/* Exponentials, logarithms and powers. On x86, glibc builds them from x87's instructions and rounds
 * after each. The same steps give the same last bits. The functions are weak because they share a file. */
#define _GNU_SOURCE
#include <math.h>

/* 2^x - 1 for x within a half of 0, y * log2(x), and y * log2(1 + x). */
long double __f2xm1(long double x);
long double __fyl2x(long double y, long double x);
long double __fyl2xp1(long double y, long double x);
/* glibc's own, for a finite base that is not zero and an exponent between 2^-79 and 2^78 in size. */
long double __powl_helper(long double base, long double exponent);

/* A base's logarithm to base 2, and the same in two parts, of which the first has so few bits that it multiplies exactly. */
struct base { long double log2, first, second; };
#define BASE(log2, first) ((struct base){log2, first, log2 - first})
#define BASE_E BASE(M_LOG2El, 0xb8aap-15L)
#define BASE_10 BASE(3.321928094887362347870319429489390176L, 0xd49ap-14L)

/* Beyond this, a power of any of the bases overflows or vanishes. */
enum { HUGE_EXPONENT = 20000 };

/* Returns f and sets n, so that base^x = 2^n * (1 + f). */
static inline long double split_power(struct base base, long double x, int *n) {
  *n = rint(x * base.log2);
  long double whole = rint(x);
  return __f2xm1(base.first * whole - *n + base.first * (x - whole) + base.second * x);
}

static inline long double power_of(struct base base, long double x) {
  if (!(fabs(x) < HUGE_EXPONENT)) return exp(x);
  int n;
  long double fraction = split_power(base, x, &n);
  return scalbnl(1 + fraction, n);
}

weak long double expl(long double x) { return power_of(BASE_E, x); }
weak long double exp2l(long double x) { return power_of(BASE(1, 1), x); }
weak long double exp10l(long double x) { return power_of(BASE_10, x); }

weak long double expm1l(long double x) {
  double size = fabs(x);
  if (size < 0x1p-64) return x;
  if (!(size < 128)) return power_of(BASE_E, x) - 1;
  int n;
  long double fraction = split_power(BASE_E, x, &n);
  return scalbnl(fraction, n) + (scalbnl(1, n) - 1);
}

static int is_ordinary(long double x) {
  int kind = fpclassify(x);
  return kind == FP_NORMAL || kind == FP_SUBNORMAL;
}

/* A double for which a function has the same special case: only the sign and the kind are kept. */
static double kind_of(long double x) { return is_ordinary(x) ? copysign(1, x) : x; }

/* `factor` is the logarithm of 2 in the wanted base. */
static long double logarithm(long double factor, long double x) {
  return is_ordinary(x) && !signbit(x) ? __fyl2x(factor, x) : log(kind_of(x));
}

weak long double logl(long double x) { return logarithm(M_LN2l, x); }
weak long double log2l(long double x) { return logarithm(1, x); }
weak long double log10l(long double x) { return logarithm(0.301029995663981195213738894724493027L, x); }
weak long double log1pl(long double x) { return fabs(x) < 0.29 ? __fyl2xp1(M_LN2l, x) : logarithm(M_LN2l, 1 + x); }

/* For a whole exponent below 4. */
static long double small_power(long double base, int exponent) {
  long double factor = exponent < 0 ? 1 / base : base, power = 1;
  for (int count = __builtin_abs(exponent); count; count--) power *= factor;
  return power;
}

weak long double powl(long double base, long double exponent) {
  double size = fabs(exponent);
  if (size < 4 && exponent == (int)exponent) return small_power(base, exponent);
  if (!(size < 0x1p78)) return pow(fabsl(base) == 1 ? base : fabsl(base) < 1 ? 0 : kind_of(base) * 2, exponent);
  if (!is_ordinary(base)) return pow(base, kind_of(exponent) * (fabsl(fmodl(exponent, 2)) == 1 ? 1 : 2));
  if (signbit(base) && exponent != truncl(exponent)) return log(kind_of(base));
  return size < 0x1p-79 ? 1 : __powl_helper(base, exponent);
}
