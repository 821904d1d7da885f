/* Apart from entries.c for the reason that bessel.c gives: a C program may have a table of this name. */
#include <math_private.h>

double exp10(double x) { return __ieee754_exp10(x); }
