/* The macros with which glibc's headers declare functions, and which other code borrows. */
#ifndef _SYS_CDEFS_H
#define _SYS_CDEFS_H
#include <features.h>

#ifdef __cplusplus
#define __BEGIN_DECLS extern "C" {
#define __END_DECLS }
#else
#define __BEGIN_DECLS
#define __END_DECLS
#endif

#define __THROW
#define __THROWNL
#define __NTH(function) function
#define __P(parameters) parameters
#define __CONCAT(first, second) first##second
#define __STRING(text) #text
#define __wur
#define __nonnull(positions) __attribute__((__nonnull__ positions))
#define __attribute_const__ __attribute__((__const__))
#define __attribute_noinline__ __attribute__((__noinline__))
#define __attribute_pure__ __attribute__((__pure__))
#define __attribute_used__ __attribute__((__used__))

#endif
