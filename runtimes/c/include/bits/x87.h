/* A long double as x87 stores it, for library code that takes one apart. Here it is stored as
 * binary128, with the last 49 bits of the significand unused. */
#ifndef _BITS_X87_H
#define _BITS_X87_H

struct __x87 {
  /* With its leading bit, which is set unless the exponent is 0. */
  unsigned long __significand;
  short __sign_and_exponent;
};

#ifdef __cplusplus
extern "C" {
#endif
struct __x87 __x87_parts(long double);
long double __x87_number(struct __x87);
#ifdef __cplusplus
}
#endif

#endif
