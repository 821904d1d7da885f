/* The compiler's own macros describe how a long double is stored, as binary128. These describe its
 * arithmetic, which is x87's. */
#ifndef _BITS_LONG_DOUBLE_H
#define _BITS_LONG_DOUBLE_H
#undef __LDBL_MANT_DIG__
#undef __LDBL_DIG__
#undef __LDBL_DECIMAL_DIG__
#undef __LDBL_EPSILON__
#undef __LDBL_MAX__
#undef __LDBL_NORM_MAX__
#undef __LDBL_DENORM_MIN__
#define __LDBL_MANT_DIG__ 64
#define __LDBL_DIG__ 18
#define __LDBL_DECIMAL_DIG__ 21
#define __LDBL_EPSILON__ 0x1p-63L
#define __LDBL_MAX__ 0x1.fffffffffffffffep16383L
#define __LDBL_NORM_MAX__ __LDBL_MAX__
#define __LDBL_DENORM_MIN__ 0x1p-16445L
#endif
