/* 128-bit arithmetic on halves. The instructions are written out, and no addition with carry may
 * be spelt in C beside them, since LLVM must not schedule one itself: see multiply.s. */
#include <stdint.h>

typedef uint64_t u64;
typedef struct { u64 low, high; } pair;
#define INLINE __attribute__((always_inline)) static inline
#define RARELY(condition) __builtin_expect(!!(condition), 0)

INLINE pair multiply(u64 a, u64 b) {
  pair product;
  __asm__("local.get %2\nlocal.get %3\ni64.mul_wide_u\nlocal.set %1\nlocal.set %0"
          : "=r"(product.low), "=r"(product.high) : "r"(a), "r"(b));
  return product;
}

#define ON_PAIRS(name, instruction) \
  INLINE pair name(pair a, pair b) { \
    pair result; \
    __asm__("local.get %2\nlocal.get %3\nlocal.get %4\nlocal.get %5\n" instruction "\nlocal.set %1\nlocal.set %0" \
            : "=r"(result.low), "=r"(result.high) : "r"(a.low), "r"(a.high), "r"(b.low), "r"(b.high)); \
    return result; \
  }
ON_PAIRS(add, "i64.add128")
ON_PAIRS(subtract, "i64.sub128")

/* By less than 64 bits. */
INLINE pair shift_left(pair number, u64 bits) {
  return (pair){number.low << bits, number.high << bits | number.low >> 1 >> (63 - bits)};
}

INLINE pair shift_right(pair number, u64 bits) {
  return (pair){number.low >> bits | number.high << 1 << (63 - bits), number.high >> bits};
}
