/* The sequence that glibc's rand() gives: x[i] = x[i-3] + x[i-31], seeded by a Lehmer generator.
 * The names are weak because testlib.h defines its own. */
#include <stdint.h>
#include <stdlib.h>

enum { DEGREE = 31, LAG = 3, DISCARDED = 310 };
static uint32_t state[DEGREE];
static int front = -1, rear;

static long next(void) {
  uint32_t value = state[front] += state[rear];
  if (++front == DEGREE) front = 0;
  if (++rear == DEGREE) rear = 0;
  return value >> 1;
}

static void seed_with(unsigned seed) {
  int32_t word = state[0] = seed ? seed : 1;
  for (int i = 1; i < DEGREE; i++) {
    word = 16807L * (word % 127773) - 2836L * (word / 127773);
    state[i] = word += word < 0 ? INT32_MAX : 0;
  }
  front = LAG, rear = 0;
  for (int i = 0; i < DISCARDED; i++) next();
}

static long draw(void) {
  if (front < 0) seed_with(1);
  return next();
}

weak long random(void) { return draw(); }
weak void srandom(unsigned seed) { seed_with(seed); }
weak int rand(void) { return draw(); }
weak void srand(unsigned seed) { seed_with(seed); }
