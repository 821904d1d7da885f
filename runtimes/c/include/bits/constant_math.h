/* gcc works out a call such as acos(-1) where a constant is needed, and clang does not. This header
 * is put before a program that clang has refused for want of a constant. C++ has its own version.
 * C has no functions that the compiler can run, so only the usual ways to write pi are known here. */
#include <math.h>

#define __PI 3.141592653589793238462643383279502884L
#define __IS(argument, value) (__builtin_constant_p(argument) && (argument) == (value))

#define __ACOS(type, function, x) (__IS(x, -1) ? (type)__PI : __IS(x, 0) ? (type)__PI / 2 : (function)(x))
#define __ASIN(type, function, x) (__IS(x, 1) ? (type)__PI / 2 : (function)(x))
#define __ATAN(type, function, x) (__IS(x, 1) ? (type)__PI / 4 : (function)(x))

#define acos(x) __ACOS(double, acos, x)
#define asin(x) __ASIN(double, asin, x)
#define atan(x) __ATAN(double, atan, x)
#define acosl(x) __ACOS(long double, acosl, x)
#define asinl(x) __ASIN(long double, asinl, x)
#define atanl(x) __ATAN(long double, atanl, x)
