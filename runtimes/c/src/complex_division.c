/* Division of complex numbers by Smith's method, which gcc's routines use, so that the last bits agree. */
#include <complex.h>

/* The compiler's own routine, which the recipe renames, takes over where a part is not finite. */
#define DIVISION(type, name, absolute) \
  type complex name##_with_scaling(type, type, type, type); \
  type complex name(type a, type b, type c, type d) { \
    type real, imaginary; \
    if (absolute(c) < absolute(d)) { \
      type ratio = c / d, divisor = c * ratio + d; \
      real = (a * ratio + b) / divisor; \
      imaginary = (b * ratio - a) / divisor; \
    } else { \
      type ratio = d / c, divisor = d * ratio + c; \
      real = (b * ratio + a) / divisor; \
      imaginary = (b - a * ratio) / divisor; \
    } \
    if (!__builtin_isfinite(real) || !__builtin_isfinite(imaginary)) return name##_with_scaling(a, b, c, d); \
    return __builtin_complex(real, imaginary); \
  }

DIVISION(double, __divdc3, __builtin_fabs)
DIVISION(long double, __divtc3, __builtin_fabsl)

/* A double has room for the products of floats, and gcc then takes the plain formula. */
float complex __divsc3_with_scaling(float, float, float, float);
float complex __divsc3(float a, float b, float c, float d) {
  double divisor = (double)c * c + (double)d * d;
  float real = ((double)a * c + (double)b * d) / divisor, imaginary = ((double)b * c - (double)a * d) / divisor;
  if (!__builtin_isfinite(real) || !__builtin_isfinite(imaginary)) return __divsc3_with_scaling(a, b, c, d);
  return __builtin_complex(real, imaginary);
}
