/* A merge sort, as glibc's is: programs rely on equal elements keeping their order. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>

struct sort { size_t width; int (*compare)(const void *, const void *, void *); void *context; char *spare; };

static inline void move_one(char *to, const char *from, size_t width) {
  if (width == 4) __builtin_memcpy(to, from, 4);
  else if (width == 8) __builtin_memcpy(to, from, 8);
  else memcpy(to, from, width);
}

static void merge_sort(const struct sort *sort, char *base, size_t count) {
  if (count < 2) return;
  size_t width = sort->width, half = count / 2;
  char *left = base, *middle = base + half * width, *right = middle, *end = base + count * width;
  merge_sort(sort, left, half);
  merge_sort(sort, right, count - half);
  char *out = sort->spare;
  for (; left < middle && right < end; out += width) {
    if (sort->compare(left, right, sort->context) <= 0) move_one(out, left, width), left += width;
    else move_one(out, right, width), right += width;
  }
  memcpy(out, left, middle - left);
  memcpy(base, sort->spare, right - base);
}

void __qsort_r(void *base, size_t count, size_t width, int (*compare)(const void *, const void *, void *), void *context) {
  struct sort sort = {width, compare, context, __libc_malloc(count * width)};
  merge_sort(&sort, base, count);
  __libc_free(sort.spare);
}
weak_alias(__qsort_r, qsort_r);
