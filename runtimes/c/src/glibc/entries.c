/* The public names of the standard functions that glibc defines only under private ones. They are weak
 * because they share a file, and a program may define any one of them. */
#include <math_private.h>

#define weak __attribute__((weak))

#define PLAIN(type, name) \
  weak type name(type x) { return __ieee754_##name(x); }

/* Outside its domain such a function gives a NaN with no sign, which prints as "nan" and not as "-nan". */
#define CHECKED(type, name, is_outside) \
  weak type name(type x) { \
    if (!(is_outside)) return __ieee754_##name(x); \
    errno = EDOM; \
    return NAN; \
  }

#define FOR_EVERY_TYPE(type, suffix) \
  CHECKED(type, acos##suffix, __builtin_fabs##suffix(x) > 1) \
  CHECKED(type, asin##suffix, __builtin_fabs##suffix(x) > 1) \
  PLAIN(type, acosh##suffix) \
  PLAIN(type, atanh##suffix) \
  PLAIN(type, cosh##suffix) \
  PLAIN(type, sinh##suffix) \
  weak type lgamma##suffix##_r(type x, int *sign) { return __ieee754_lgamma##suffix##_r(x, sign); } \
  weak type lgamma##suffix(type x) { return __ieee754_lgamma##suffix##_r(x, &__signgam); } \
  weak type tgamma##suffix(type x) { \
    if (x < 0 && x == __builtin_floor##suffix(x)) return NAN; \
    int sign; \
    type size = __ieee754_gamma##suffix##_r(x, &sign); \
    return sign < 0 ? -size : size; \
  }

#define FOR_FLOAT_AND_DOUBLE(type, suffix) \
  CHECKED(type, log10##suffix, x < 0) \
  weak type atan2##suffix(type y, type x) { return __ieee754_atan2##suffix(y, x); } \
  weak type log1p##suffix(type x) { return __log1p##suffix(x); }

extern int __signgam;

FOR_EVERY_TYPE(float, f)
FOR_EVERY_TYPE(double, )
FOR_EVERY_TYPE(long double, l)
FOR_FLOAT_AND_DOUBLE(float, f)
FOR_FLOAT_AND_DOUBLE(double, )

weak long double hypotl(long double x, long double y) { return __ieee754_hypotl(x, y); }
