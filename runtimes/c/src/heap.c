/* The allocator. Chunks have glibc's sizes, so a program takes the memory that it takes natively,
 * and bytes in use are counted exactly for the host's space estimates.
 *
 * Free chunks are merged with their neighbours and kept in two-level size bins. Small chunks wait
 * unmerged in per-size lists, which are emptied into the bins before the memory grows. */
#include <errno.h>
#include <stdint.h>
#include <string.h>

/* `previous_size` overlaps the tail of the chunk before, and is valid only while that is free. */
typedef struct chunk { size_t previous_size, head; struct chunk *next, *previous; } chunk;

enum { PREVIOUS_FREE = 1, FREE = 2, MINIMUM = 32, QUICK_LIMIT = 512, WASM_PAGE = 65536, ROWS = 28, COLUMNS = 16 };
/* No guest's memory holds this much, so such a request fails as it would on Linux. */
#define TOO_LARGE ((size_t)3584 << 20)

/* Read, and reset, by the host. */
struct { size_t live, peak; } __fuelrun_heap;

extern char __heap_base[], __heap_end[];
/* The rest of the heap, from `top` to `end`. Above `clean` it has never been handed out. */
static char *top = __heap_base, *end = __heap_end, *clean = __heap_base;
static chunk *quick[QUICK_LIMIT / 16 + 1], *bins[ROWS * COLUMNS];
static uint32_t used_rows;
static uint16_t used_columns[ROWS];

static inline size_t size_of(chunk *c) { return c->head & ~(size_t)15; }
static inline chunk *after(chunk *c, size_t size) { return (chunk *)((char *)c + size); }
static inline chunk *chunk_of(void *data) { return (chunk *)((char *)data - 16); }
static inline size_t padded(size_t request) { return request <= 24 ? MINIMUM : (request + 23) & ~(size_t)15; }

static inline unsigned bin_of(size_t size) {
  if (size < 512) return size / 16;
  unsigned level = 63 - __builtin_clzl(size);
  return (level - 7) * COLUMNS + (size >> (level - 4)) % COLUMNS;
}

static void take_from_bin(chunk *c) {
  if (c->next) c->next->previous = c->previous;
  if (c->previous) {
    c->previous->next = c->next;
    return;
  }
  unsigned bin = bin_of(size_of(c));
  if (!(bins[bin] = c->next) && !(used_columns[bin / COLUMNS] &= ~(1u << bin % COLUMNS)))
    used_rows &= ~(1u << bin / COLUMNS);
}

static void merge_into_bin(chunk *c) {
  size_t size = size_of(c);
  chunk *next = after(c, size);
  if (c->head & PREVIOUS_FREE) {
    size += c->previous_size;
    c = after(c, -c->previous_size);
    take_from_bin(c);
  }
  if ((char *)next == top) {
    top = (char *)c;
    return;
  }
  if (next->head & FREE) {
    take_from_bin(next);
    size += size_of(next);
    next = after(c, size);
  }
  c->head = size | FREE;
  next->previous_size = size;
  next->head |= PREVIOUS_FREE;
  unsigned bin = bin_of(size);
  c->previous = 0;
  if ((c->next = bins[bin])) c->next->previous = c;
  bins[bin] = c;
  used_columns[bin / COLUMNS] |= 1u << bin % COLUMNS;
  used_rows |= 1u << bin / COLUMNS;
}

/* Gives back what a chunk in use has beyond `size`. */
static void trim(chunk *c, size_t size) {
  size_t spare = size_of(c) - size;
  if (spare < MINIMUM) return;
  c->head -= spare;
  after(c, size)->head = spare;
  merge_into_bin(after(c, size));
}

static chunk *from_bins(size_t size) {
  unsigned bin = bin_of(size);
  chunk *c = bins[bin];
  if (!c || size_of(c) < size) {
    unsigned row = bin / COLUMNS, columns = used_columns[row] & (~1u << bin % COLUMNS);
    if (!columns) {
      uint32_t rows = used_rows & (~1u << row);
      if (!rows) return 0;
      columns = used_columns[row = __builtin_ctz(rows)];
    }
    c = bins[row * COLUMNS + __builtin_ctz(columns)];
  }
  take_from_bin(c);
  c->head &= ~FREE;
  after(c, size_of(c))->head &= ~PREVIOUS_FREE;
  trim(c, size);
  return c;
}

static void empty_quick_lists(void) {
  for (unsigned i = 0; i <= QUICK_LIMIT / 16; i++)
    for (chunk *c; (c = quick[i]);) {
      quick[i] = c->next;
      merge_into_bin(c);
    }
}

/* The last chunk's tail overlaps the next one's start, and `memcmp` may read a little past that. */
enum { SLACK = 32 };

static inline int top_holds(size_t size) { return top + size + SLACK <= end; }

static int advance_top(size_t size) {
  if (!top_holds(size)) {
    /* Each growth is a system call of the host's, so grow by a little more than is needed. */
    size_t wanted = top + size + SLACK - end, step = (end - __heap_base) / 64;
    size_t pages = ((wanted > step ? wanted : step) + WASM_PAGE - 1) / WASM_PAGE;
    if (__builtin_wasm_memory_grow(0, pages) == (size_t)-1) return 0;
    end += pages * WASM_PAGE;
  }
  top += size;
  if (top + 8 > clean) clean = top + 8;
  return 1;
}

static inline void *hand_out(chunk *c, size_t added) {
  if ((__fuelrun_heap.live += added) > __fuelrun_heap.peak) __fuelrun_heap.peak = __fuelrun_heap.live;
  return &c->next;
}

__attribute__((noinline)) static void *allocate_slowly(size_t request) {
  if (request >= TOO_LARGE) return errno = ENOMEM, (void *)0;
  size_t size = padded(request);
  chunk *c = used_rows ? from_bins(size) : 0;
  if (!c && !top_holds(size)) {
    empty_quick_lists();
    c = from_bins(size);
  }
  if (!c) {
    c = (chunk *)top;
    if (!advance_top(size)) return errno = ENOMEM, (void *)0;
    c->head = size;
  }
  return hand_out(c, size_of(c));
}

void *__libc_malloc(size_t request) {
  if (request <= QUICK_LIMIT - 8) {
    size_t size = padded(request);
    chunk *c = quick[size / 16];
    if (c) {
      quick[size / 16] = c->next;
      return hand_out(c, size);
    }
  }
  return allocate_slowly(request);
}

void __libc_free(void *data) {
  if (!data) return;
  chunk *c = chunk_of(data);
  size_t size = size_of(c);
  __fuelrun_heap.live -= size;
  if (size > QUICK_LIMIT) {
    if (c->head & FREE) __builtin_trap();
    merge_into_bin(c);
    return;
  }
  if (quick[size / 16] == c) __builtin_trap();
  c->next = quick[size / 16];
  quick[size / 16] = c;
}

void *__libc_calloc(size_t count, size_t width) {
  size_t request;
  if (__builtin_mul_overflow(count, width, &request)) return errno = ENOMEM, (void *)0;
  char *untouched = clean, *data = __libc_malloc(request);
  if (data && data < untouched) memset(data, 0, data + request < untouched ? request : untouched - data);
  return data;
}

void *__libc_realloc(void *data, size_t request) {
  if (!data) return __libc_malloc(request);
  if (request >= TOO_LARGE) return errno = ENOMEM, (void *)0;
  chunk *c = chunk_of(data);
  size_t size = padded(request), old = size_of(c);
  chunk *next = after(c, old);
  if (size > old) {
    if ((char *)next == top) {
      if (!advance_top(size - old)) return errno = ENOMEM, (void *)0;
      c->head += size - old;
    } else if (next->head & FREE && old + size_of(next) >= size) {
      take_from_bin(next);
      c->head += size_of(next);
      after(c, size_of(c))->head &= ~PREVIOUS_FREE;
    } else {
      void *moved = __libc_malloc(request);
      if (moved) {
        memcpy(moved, data, old - 8);
        __libc_free(data);
      }
      return moved;
    }
  }
  trim(c, size);
  return hand_out(c, size_of(c) - old);
}

void *__libc_aligned(size_t alignment, size_t request) {
  if (alignment & (alignment - 1)) return errno = EINVAL, (void *)0;
  if (alignment <= 16 || request >= TOO_LARGE) return __libc_malloc(request);
  char *data = __libc_malloc(request + alignment + 2 * MINIMUM);
  if (!data) return 0;
  size_t lead = MINIMUM + (-(uintptr_t)(data + MINIMUM) & (alignment - 1));
  chunk *before = chunk_of(data), *c = after(before, lead);
  size_t old = size_of(before);
  c->head = old - lead;
  before->head -= old - lead;
  merge_into_bin(before);
  trim(c, padded(request));
  return hand_out(c, size_of(c) - old);
}

weak size_t malloc_usable_size(void *data) { return data ? size_of(chunk_of(data)) - 8 : 0; }
weak_alias(__libc_malloc, malloc);
weak_alias(__libc_free, free);
weak_alias(__libc_calloc, calloc);
weak_alias(__libc_realloc, realloc);
weak_alias(__libc_aligned, aligned_alloc);
