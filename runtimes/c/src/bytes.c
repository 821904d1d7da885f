/* memory.copy and memory.fill leave the guest for the host's routines. That is worth it
 * for long ranges only, so short ones are moved here. */
#include <stddef.h>
#include <stdint.h>

typedef char block __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint64_t word __attribute__((aligned(1), may_alias));
typedef uint32_t half __attribute__((aligned(1), may_alias));

/* Both ends are loaded before either is stored, so the ranges may overlap. */
#define MOVE_ENDS(type) do { \
    type first = *(type *)from, last = *(type *)(from + size - sizeof(type)); \
    *(type *)to = first, *(type *)(to + size - sizeof(type)) = last; \
  } while (0)

__attribute__((always_inline)) static inline void *move(char *to, const char *from, size_t size) {
  if (size <= 16) {
    if (size >= 8) MOVE_ENDS(word);
    else if (size >= 4) MOVE_ENDS(half);
    else if (size) {
      char middle = from[size / 2];
      MOVE_ENDS(char);
      to[size / 2] = middle;
    }
  } else if (size <= 32) MOVE_ENDS(block);
  else if (size <= 64) {
    block second = *(block *)(from + 16), third = *(block *)(from + size - 32);
    MOVE_ENDS(block);
    *(block *)(to + 16) = second, *(block *)(to + size - 32) = third;
  } else __builtin_memmove(to, from, size);
  return to;
}

__attribute__((weak)) void *memmove(void *to, const void *from, size_t size) { return move(to, from, size); }
__attribute__((weak)) void *memcpy(void *to, const void *from, size_t size) { return move(to, from, size); }

__attribute__((weak)) void *memset(void *start, int value, size_t size) {
  char *to = start;
  block filled = (block){0} + (char)value;
  if (size > 64) __builtin_memset(to, value, size);
  else if (size >= 16) {
    *(block *)to = *(block *)(to + size - 16) = filled;
    if (size > 32) *(block *)(to + 16) = *(block *)(to + size - 32) = filled;
  } else if (size >= 8) *(word *)to = *(word *)(to + size - 8) = (uint8_t)value * 0x0101010101010101;
  else if (size >= 4) *(half *)to = *(half *)(to + size - 4) = (uint8_t)value * 0x01010101u;
  else if (size) to[0] = to[size / 2] = to[size - 1] = value;
  return start;
}

/* It reads up to 15 bytes too far, for which the allocator keeps room at the memory's end. */
__attribute__((weak)) int memcmp(const void *left, const void *right, size_t size) {
  const unsigned char *a = left, *b = right;
  for (size_t at = 0; at < size; at += 16) {
    unsigned different = __builtin_wasm_bitmask_i8x16(*(block *)(a + at) != *(block *)(b + at));
    if (different) return (at += __builtin_ctz(different)) < size ? a[at] - b[at] : 0;
  }
  return 0;
}
