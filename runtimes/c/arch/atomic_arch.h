/* A guest has one thread, so plain loads and stores are atomic. */
#define a_cas a_cas
static inline int a_cas(volatile int *place, int expected, int wanted) {
  int old = *place;
  if (old == expected) *place = wanted;
  return old;
}

#define a_cas_p a_cas_p
static inline void *a_cas_p(volatile void *place, void *expected, void *wanted) {
  void *old = *(void **)place;
  if (old == expected) *(void **)place = wanted;
  return old;
}

#define a_crash() __builtin_trap()
#define a_ctz_64(x) __builtin_ctzll(x)
#define a_clz_64(x) __builtin_clzll(x)
