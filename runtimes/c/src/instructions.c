/* The functions of libm that are single WebAssembly instructions. */
#define INSTRUCTION(name) \
  double name(double x) { return __builtin_##name(x); } \
  float name##f(float x) { return __builtin_##name##f(x); }

INSTRUCTION(ceil)
INSTRUCTION(fabs)
INSTRUCTION(floor)
INSTRUCTION(rint)
INSTRUCTION(sqrt)
INSTRUCTION(trunc)
