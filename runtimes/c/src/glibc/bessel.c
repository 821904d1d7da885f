/* The public names of the Bessel functions. They are apart from entries.c because programs have
 * variables such as `y1`, and the linker refuses a name that is both a variable and a function. */
#include <math_private.h>

#define BESSEL(type, suffix) \
  type j0##suffix(type x) { return __ieee754_j0##suffix(x); } \
  type j1##suffix(type x) { return __ieee754_j1##suffix(x); } \
  type jn##suffix(int order, type x) { return __ieee754_jn##suffix(order, x); } \
  type y0##suffix(type x) { return x < 0 ? NAN : __ieee754_y0##suffix(x); } \
  type y1##suffix(type x) { return x < 0 ? NAN : __ieee754_y1##suffix(x); } \
  type yn##suffix(int order, type x) { return x < 0 ? NAN : __ieee754_yn##suffix(order, x); }

BESSEL(float, f)
BESSEL(double, )
