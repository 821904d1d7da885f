// Mathematical functions that the compiler can evaluate. Its own long double has all 113 bits of
// binary128, so a result that is rounded to any of the three types is nearly always the nearest one,
// which is what gcc gives. Each function has the name of the one that it stands for.
#pragma once

namespace __fuelrun_constant {
#define SERIES constexpr inline
#define CONSTANT constexpr
#include <bits/series.h>
#undef SERIES
#undef CONSTANT

typedef long double real;

constexpr real PI = 3.141592653589793238462643383279502884L;

// It is not constexpr, so a call that reaches it is no constant, as with gcc.
real argument_is_outside_the_domain();

constexpr real require(bool is_in_domain, real x) { return is_in_domain && __builtin_isfinite(x) ? x : argument_is_outside_the_domain(); }

// The nearest number with x87's 64 bits.
constexpr real to_x87(real x) {
  unsigned __int128 bits = __builtin_bit_cast(unsigned __int128, x);
  return __builtin_bit_cast(real, (bits + (1L << 48) - 1 + (bits >> 49 & 1)) >> 49 << 49);
}

constexpr real fabs(real x) { return __builtin_fabsl(x); }
constexpr real copysign(real x, real sign) { return __builtin_copysignl(x, sign); }
constexpr real fmax(real x, real y) { return __builtin_fmaxl(x, y); }
constexpr real fmin(real x, real y) { return __builtin_fminl(x, y); }
constexpr real fdim(real x, real y) { return x > y ? x - y : 0; }

constexpr real trunc(real x) { return fabs(x) < power_of_two(112) ? copysign((__int128)x, x) : x; }
constexpr real floor(real x) { return trunc(x) > x ? trunc(x) - 1 : trunc(x); }
constexpr real ceil(real x) { return -floor(-x); }
constexpr real round(real x) { return trunc(x + copysign(0.5, x)); }
constexpr real rint(real x) { return fabs(x - trunc(x)) == 0.5 ? 2 * round(x / 2) : round(x); }
constexpr real nearbyint(real x) { return rint(x); }

// Each subtraction is exact.
constexpr real fmod(real x, real y) {
  real rest = fabs(require(y != 0, x));
  while (rest >= fabs(y)) {
    real multiple = scaled(fabs(y), binary_exponent(rest) - binary_exponent(fabs(y)));
    rest -= multiple > rest ? multiple / 2 : multiple;
  }
  return copysign(rest, x);
}

// Newton's method, from a guess that is within a factor of two.
constexpr real sqrt(real x) {
  if (require(x >= 0, x) == 0) return x;
  real root = power_of_two(binary_exponent(x) / 2);
  for (int step = 0; step < 7; step++) root = (root + x / root) / 2;
  return root;
}

constexpr real hypot(real x, real y) { return sqrt(x * x + y * y); }

constexpr real exp(real x) {
  int twos = (int)round(require(fabs(x) < 11500, x) / LN_2);
  return scaled(1 + exponential_series(x - twos * LN_2), twos);
}

constexpr real exp2(real x) { return exp(x * LN_2); }
constexpr real expm1(real x) { return fabs(x) < LN_2 / 2 ? exponential_series(x) : exp(x) - 1; }
constexpr real log(real x) { return logarithm(require(x > 0, x)); }
constexpr real log2(real x) { return log(x) / LN_2; }
constexpr real log10(real x) { return log(x) / log(10); }
constexpr real log1p(real x) { return logarithm_of_one_plus(require(x > -1, x)); }
constexpr real cbrt(real x) { return x == 0 ? x : copysign(exp(log(fabs(x)) / 3), x); }

// It is exact wherever the result fits, so a tie is rounded as one.
constexpr real whole_power(real base, int exponent) {
  if (exponent <= 0) return exponent ? 1 / whole_power(base, -exponent) : 1;
  return whole_power(base * base, exponent / 2) * (exponent % 2 ? base : 1);
}

constexpr real pow(real base, real exponent) {
  if (base == 0) return require(exponent >= 0, exponent == 0);
  real size = exponent == trunc(exponent) && fabs(exponent) <= 64 ? whole_power(fabs(base), exponent) : exp(exponent * log(fabs(base)));
  return base < 0 && fmod(require(exponent == trunc(exponent), exponent), 2) != 0 ? -size : size;
}

// sin(x + quarter_turns * pi / 2). Pi is taken in two parts, the first of which multiplies exactly.
constexpr real turned_sine(real x, int quarter_turns) {
  long quarters = (long)round(require(fabs(x) < 1e12, x) / (PI / 2));
  real rest = x - quarters * 1.5707963267948965579989817342720925807952880859375L - quarters * 6.123233995736765886130329661375005291049e-17L;
  int quadrant = (quarters + quarter_turns) & 3;
  real sum = 1;
  for (int term = quadrant % 2 ? 28 : 29; term > 1; term -= 2) sum = 1 - sum * rest * rest / (term * (term - 1));
  return (quadrant % 2 ? sum : sum * rest) * (quadrant < 2 ? 1 : -1);
}

constexpr real sin(real x) { return turned_sine(x, 0); }
constexpr real cos(real x) { return turned_sine(x, 1); }
constexpr real tan(real x) { return sin(x) / cos(x); }

// The angle is halved until its series is short.
constexpr real atan(real x) {
  if (fabs(x) > 1) return copysign(PI / 2, x) - atan(1 / x);
  if (fabs(x) > 0.1) return 2 * atan(x / (1 + hypot(1, x)));
  real sum = 0;
  for (int odd = 31; odd > 0; odd -= 2) sum = 1.0L / odd - sum * x * x;
  return sum * x;
}

constexpr real atan2(real y, real x) {
  real half_turn = copysign(1, x) < 0 ? PI : 0;
  if (x == 0) return copysign(y == 0 ? half_turn : PI / 2, y);
  return copysign(fabs(half_turn - atan(fabs(y / x))), y);
}

constexpr real asin(real x) { return atan2(x, sqrt((1 - x) * (1 + x))); }
constexpr real acos(real x) { return atan2(sqrt((1 - x) * (1 + x)), x); }
constexpr real sinh(real x) { return (expm1(x) - expm1(-x)) / 2; }
constexpr real cosh(real x) { return (exp(x) + exp(-x)) / 2; }
constexpr real tanh(real x) { return fabs(x) > 50 ? copysign(1, x) : sinh(x) / cosh(x); }
constexpr real asinh(real x) { return copysign(log1p(fabs(x) + x * x / (1 + hypot(1, x))), x); }
constexpr real acosh(real x) { return log1p(require(x >= 1, x) - 1 + sqrt((x - 1) * (x + 1))); }
constexpr real atanh(real x) { return (log1p(x) - log1p(-x)) / 2; }

// Stirling's series, once the argument has been raised to where that is exact enough.
constexpr real lgamma(real x) {
  if (require(x > 0, x) == 1 || x == 2) return 0;
  real product = 1;
  for (; x < 100; x++) product *= x;
  const real coefficients[] = {-691.0L / 360360, 1.0L / 1188, -1.0L / 1680, 1.0L / 1260, -1.0L / 360, 1.0L / 12};
  real sum = 0;
  for (real coefficient : coefficients) sum = sum / (x * x) + coefficient;
  return (x - 0.5) * log(x) - x + log(2 * PI) / 2 + sum / x - log(product);
}

constexpr real tgamma(real x) { return exp(lgamma(x)); }
}  // namespace __fuelrun_constant
