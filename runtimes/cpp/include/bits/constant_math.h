// gcc works out a call such as acos(-1) where a constant is needed, and clang does not. This header
// is put before a program that clang has refused for want of a constant, and before no other.
//
// It gives each function constexpr overloads with the library's own signatures. `enable_if` makes clang
// prefer them. At run time they call what the library's would.
#pragma once
#include <cmath>
#include <cstdlib>
#include <type_traits>
#include <bits/constant_functions.h>

#define _FUELRUN_PREFERRED __attribute__((__enable_if__(true, ""))) constexpr inline

namespace __fuelrun_constant {
template <typename _Real> constexpr _Real __narrowed(real __x) { return sizeof(_Real) == sizeof(real) ? to_x87(__x) : __x; }

// The type in which <cmath> computes for two arguments of other types.
template <typename _First, typename _Second>
using __promoted = typename std::enable_if<std::is_arithmetic<_First>::value && std::is_arithmetic<_Second>::value,
                                           __gnu_cxx::__promote_2<_First, _Second>>::type::__type;
}

#define _FUELRUN_OVERLOAD_1(name, function, type, suffix) \
  _FUELRUN_PREFERRED type name(type __x) noexcept { \
    using namespace __fuelrun_constant; \
    return __builtin_is_constant_evaluated() ? __narrowed<type>(__fuelrun_constant::function(to_x87(__x))) \
                                             : __builtin_##function##suffix(__x); \
  }

#define _FUELRUN_OVERLOAD_2(name, function, type, suffix) \
  _FUELRUN_PREFERRED type name(type __x, type __y) noexcept { \
    using namespace __fuelrun_constant; \
    return __builtin_is_constant_evaluated() ? __narrowed<type>(__fuelrun_constant::function(to_x87(__x), to_x87(__y))) \
                                             : __builtin_##function##suffix(__x, __y); \
  }

// <math.h> makes the overloads in std global, as far as they were declared before it.
#ifdef _GLIBCXX_MATH_H
#define _FUELRUN_AS_MATH_H_DOES(function) using std::function;
#else
#define _FUELRUN_AS_MATH_H_DOES(function)
#endif

// C's three names, C++'s overloads, and a template for other arithmetic types.
#define _FUELRUN_OVERLOADS(function, overload, ...) \
  overload(function, function, double, ) \
  overload(function##f, function, float, f) \
  overload(function##l, function, long double, l) \
  namespace std { \
  using ::function; \
  using ::function##f; \
  using ::function##l; \
  overload(function, function, float, f) \
  overload(function, function, long double, l) \
  __VA_ARGS__ \
  } \
  _FUELRUN_AS_MATH_H_DOES(function)

#define _FUELRUN_UNARY(function) \
  _FUELRUN_OVERLOADS(function, _FUELRUN_OVERLOAD_1, \
    template <typename _Whole, typename = typename enable_if<is_integral<_Whole>::value>::type> \
    _FUELRUN_PREFERRED double function(_Whole __x) noexcept { return function((double)__x); })

#define _FUELRUN_BINARY(function) \
  _FUELRUN_OVERLOADS(function, _FUELRUN_OVERLOAD_2, \
    template <typename _First, typename _Second, typename _Real = __fuelrun_constant::__promoted<_First, _Second>> \
    _FUELRUN_PREFERRED _Real function(_First __x, _Second __y) noexcept { return function((_Real)__x, (_Real)__y); })

_FUELRUN_UNARY(acos)
_FUELRUN_UNARY(acosh)
_FUELRUN_UNARY(asin)
_FUELRUN_UNARY(asinh)
_FUELRUN_UNARY(atan)
_FUELRUN_UNARY(atanh)
_FUELRUN_UNARY(cbrt)
_FUELRUN_UNARY(ceil)
_FUELRUN_UNARY(cos)
_FUELRUN_UNARY(cosh)
_FUELRUN_UNARY(exp)
_FUELRUN_UNARY(exp2)
_FUELRUN_UNARY(expm1)
_FUELRUN_UNARY(fabs)
_FUELRUN_UNARY(floor)
_FUELRUN_UNARY(log)
_FUELRUN_UNARY(log10)
_FUELRUN_UNARY(log1p)
_FUELRUN_UNARY(log2)
_FUELRUN_UNARY(nearbyint)
_FUELRUN_UNARY(rint)
_FUELRUN_UNARY(round)
_FUELRUN_UNARY(sin)
_FUELRUN_UNARY(sinh)
_FUELRUN_UNARY(sqrt)
_FUELRUN_UNARY(tan)
_FUELRUN_UNARY(tanh)
_FUELRUN_UNARY(tgamma)
_FUELRUN_UNARY(trunc)
_FUELRUN_BINARY(atan2)
_FUELRUN_BINARY(copysign)
_FUELRUN_BINARY(fdim)
_FUELRUN_BINARY(fmax)
_FUELRUN_BINARY(fmin)
_FUELRUN_BINARY(fmod)
_FUELRUN_BINARY(hypot)
_FUELRUN_BINARY(pow)

_FUELRUN_PREFERRED int abs(int __x) noexcept { return __builtin_abs(__x); }
_FUELRUN_PREFERRED long labs(long __x) noexcept { return __builtin_labs(__x); }
_FUELRUN_PREFERRED long long llabs(long long __x) noexcept { return __builtin_llabs(__x); }
_FUELRUN_PREFERRED long lround(double __x) noexcept { return (long)round(__x); }
_FUELRUN_PREFERRED long long llround(double __x) noexcept { return (long long)round(__x); }

namespace std {
using ::abs;
using ::labs;
using ::llabs;
using ::llround;
using ::lround;
}
