/* x86 intrinsics, through SIMDe's portable versions. */
#pragma once
#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_FLOAT16_API SIMDE_FLOAT16_API_PORTABLE
#include <simde/x86/avx2.h>
#include <simde/x86/clmul.h>
#include <simde/x86/fma.h>
#include <stdlib.h>
#include <time.h>

#define _mm_popcnt_u32 __builtin_popcount
#define _mm_popcnt_u64 __builtin_popcountll
#define _popcnt32 __builtin_popcount
#define _popcnt64 __builtin_popcountll

static inline unsigned _tzcnt_u32(unsigned x) { return __builtin_ctzg(x, 32); }
static inline unsigned _lzcnt_u32(unsigned x) { return __builtin_clzg(x, 32); }
static inline unsigned long long _tzcnt_u64(unsigned long long x) { return __builtin_ctzg(x, 64); }
static inline unsigned long long _lzcnt_u64(unsigned long long x) { return __builtin_clzg(x, 64); }
static inline unsigned _blsr_u32(unsigned x) { return x & (x - 1); }
static inline unsigned _blsi_u32(unsigned x) { return x & -x; }
static inline unsigned long long _blsr_u64(unsigned long long x) { return x & (x - 1); }
static inline unsigned long long _blsi_u64(unsigned long long x) { return x & -x; }
static inline unsigned _bzhi_u32(unsigned x, unsigned n) { return (n & 255) < 32 ? x & ((1u << (n & 255)) - 1) : x; }
static inline unsigned long long _bzhi_u64(unsigned long long x, unsigned n) { return (n & 255) < 64 ? x & ((1ull << (n & 255)) - 1) : x; }

static inline unsigned long long _pdep_u64(unsigned long long x, unsigned long long mask) {
  unsigned long long result = 0;
  for (; mask; mask &= mask - 1, x >>= 1) result |= (mask & -mask) * (x & 1);
  return result;
}

static inline unsigned long long _pext_u64(unsigned long long x, unsigned long long mask) {
  unsigned long long result = 0;
  for (unsigned long long bit = 1; mask; mask &= mask - 1, bit <<= 1) result |= x & mask & -mask ? bit : 0;
  return result;
}

static inline unsigned _pdep_u32(unsigned x, unsigned mask) { return _pdep_u64(x, mask); }
static inline unsigned _pext_u32(unsigned x, unsigned mask) { return _pext_u64(x, mask); }
static inline void *_mm_malloc(size_t size, size_t alignment) { return aligned_alloc(alignment, size); }
static inline void _mm_free(void *data) { free(data); }

static inline unsigned long long __rdtsc(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return (now.tv_sec * 1000000000ull + now.tv_nsec) * 3;
}
#define _rdtsc __rdtsc
