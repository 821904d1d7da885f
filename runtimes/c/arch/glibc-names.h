/* Names that every glibc header brings in, and that programs use without noticing. */
#ifndef _GLIBC_NAMES_H
#define _GLIBC_NAMES_H
typedef signed char __int8_t;
typedef unsigned char __uint8_t;
typedef short __int16_t;
typedef unsigned short __uint16_t;
typedef int __int32_t;
typedef unsigned __uint32_t;
typedef long __int64_t;
typedef unsigned long __uint64_t;
#define __always_inline __inline __attribute__((__always_inline__))
#define __glibc_likely(x) __builtin_expect((x), 1)
#define __glibc_unlikely(x) __builtin_expect((x), 0)
#define __WORDSIZE 64
#ifdef _GNU_SOURCE
#define M_El 2.718281828459045235360287471352662498L
#define M_PIl 3.141592653589793238462643383279502884L
#define M_PI_2l 1.570796326794896619231321691639751442L
#define M_PI_4l 0.785398163397448309615660845819875721L
#define M_LN2l 0.693147180559945309417232121458176568L
#define M_SQRT2l 1.414213562373095048801688724209698079L
#endif
#endif
