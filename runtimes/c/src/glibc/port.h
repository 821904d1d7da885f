/* Comes first in each of glibc's files, and stands for the headers of glibc's own build. */
#define _GNU_SOURCE
#include <complex.h>
#include <errno.h>
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define __GNUC_PREREQ(major, minor) 1
#define __FLOAT_WORD_ORDER __LITTLE_ENDIAN
#define LITTLE_ENDI 1
#define LOW_HALF 0
#define HIGH_HALF 1
#define attribute_hidden
#define hidden_def(name)
#define libm_hidden_def(name)
#define libm_hidden_proto(name)
#define __set_errno(value) (errno = (value))
#define issignaling(x) 0
#define M_PIf ((float)M_PI)
#define M_PI_2f ((float)M_PI_2)
#define M_PI_4f ((float)M_PI_4)
#define M_SQRT1_2f ((float)M_SQRT1_2)
#define M_LN2f ((float)M_LN2)
#define M_LOG10Ef ((float)M_LOG10E)
#define GET_FLOAT_WORD(word, x) ((word) = __builtin_bit_cast(uint32_t, (float)(x)))
#define SET_FLOAT_WORD(x, word) ((x) = __builtin_bit_cast(float, (uint32_t)(word)))

/* WebAssembly has one rounding mode, and no exceptions to raise. */
#define SET_RESTORE_ROUND(mode)
#define SET_RESTORE_ROUNDF(mode)
#define SET_RESTORE_ROUNDL(mode)
#define SET_RESTORE_ROUND_53BIT(mode)
#define libc_feholdexcept_setround_53bit(environment, mode)
#define libc_feupdateenv_53bit(environment)
#define feraiseexcept(exceptions)
#define math_opt_barrier(x) (x)
#define math_narrow_eval(x) (x)
#define math_force_eval(x)
#define math_check_force_underflow(x)
#define math_check_force_underflow_nonneg(x)
#define math_check_force_underflow_complex(x)
#define DIAG_PUSH_NEEDS_COMMENT
#define DIAG_POP_NEEDS_COMMENT
#define DIAG_IGNORE_NEEDS_COMMENT(version, warning)
#define DIAG_IGNORE_Os_NEEDS_COMMENT(version, warning)

/* A function's public name is weak, so that a program may define it. There are no symbol versions. */
#define strong_alias(own, name) extern __typeof(own) name __attribute__((alias(#own)));
#define weak_alias(own, name) extern __typeof(own) name __attribute__((__weak__, alias(#own)));
#define libm_alias_float(own, name) weak_alias(own##f, name##f)
#define libm_alias_double(own, name) weak_alias(own, name)
#define libm_alias_ldouble(own, name) weak_alias(own##l, name##l)
#define libm_alias_float_other(own, name)
#define libm_alias_finite(own, name)
#define versioned_symbol(library, own, name, version) weak_alias(own, name)
#define SHLIB_COMPAT(library, from, until) 0

/* glibc calls its functions by private names. These have other definitions here, under the public ones. */
#define BORROW(result, own, name, ...) result own(__VA_ARGS__) __asm__(#name);
#define BORROW_FOR(type, suffix) \
  BORROW(type, __ieee754_exp##suffix, exp##suffix, type) \
  BORROW(type, __ieee754_exp2##suffix, exp2##suffix, type) \
  BORROW(type, __ieee754_log##suffix, log##suffix, type) \
  BORROW(type, __ieee754_pow##suffix, pow##suffix, type, type) \
  BORROW(type, __frexp##suffix, frexp##suffix, type, int *) \
  BORROW(type, __ldexp##suffix, ldexp##suffix, type, int) \
  BORROW(type, __scalbn##suffix, scalbn##suffix, type, int)
BORROW_FOR(float, f)
BORROW_FOR(double, )
BORROW_FOR(long double, l)
BORROW(long double, __expm1l, expm1l, long double)
BORROW(long double, __log1pl, log1pl, long double)
BORROW(long double, __ieee754_log10l, log10l, long double)
BORROW(long double, __ieee754_fmodl, fmodl, long double, long double)
BORROW(long double, __ieee754_atan2l, atan2l, long double, long double)

/* The private names that glibc's <math.h> and <complex.h> would declare. */
#define DECLARE_FOR(type, suffix) \
  type __sin##suffix(type), __cos##suffix(type), __expm1##suffix(type), __log1p##suffix(type), __atan##suffix(type); \
  type __hypot##suffix(type, type); \
  void __sincos##suffix(type, type *, type *); \
  type complex __casin##suffix(type complex), __casinh##suffix(type complex), __ccosh##suffix(type complex); \
  type complex __cexp##suffix(type complex), __clog##suffix(type complex), __csqrt##suffix(type complex); \
  type complex __kernel_casinh##suffix(type complex, int);
DECLARE_FOR(float, f)
DECLARE_FOR(double, )
DECLARE_FOR(long double, l)

/* glibc takes a long double apart as x87 stores it: sign and exponent, then all 64 bits of the significand. */
#include <bits/x87.h>

#define GET_LDOUBLE_WORDS(top, upper, lower, x) \
  do { \
    struct __x87 parts_ = __x87_parts(x); \
    (top) = parts_.__sign_and_exponent; \
    (upper) = (uint32_t)(parts_.__significand >> 32); \
    (lower) = (uint32_t)parts_.__significand; \
  } while (0)
#define GET_LDOUBLE_EXP(top, x) ((top) = __x87_parts(x).__sign_and_exponent)
#define SET_LDOUBLE_WORDS(x, top, upper, lower) ((x) = __x87_number((struct __x87){(uint64_t)(upper) << 32 | (uint32_t)(lower), top}))
#define SET_LDOUBLE_EXP(x, top) ((x) = __x87_number((struct __x87){__x87_parts(x).__significand, top}))
