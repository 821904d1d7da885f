/* The linker is asked for this symbol when a program names __float128. See binary128.h. */
const char __fuelrun_float128 = 1;

int __quad_precision = 1;
