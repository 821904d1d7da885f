/* x87's instructions for exponentials and logarithms, before their results are rounded. */
#define SERIES static inline
#define CONSTANT static const
#include "series.h"

long double __quad_f2xm1(long double x) { return exponential_series(x * LN_2); }
long double __quad_fyl2x(long double y, long double x) { return y * (logarithm(x) * (1 / LN_2)); }
long double __quad_fyl2xp1(long double y, long double x) { return y * (logarithm_of_one_plus(x) * (1 / LN_2)); }
