/* The sequence that glibc's rand() gives: x[i] = x[i-3] + x[i-31], seeded by a Lehmer generator.
 * initstate chooses other lags by the size of its buffer. The names are weak because testlib.h defines its own. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

/* It lies in the buffer that initstate is given. A degree of 1 stands for a congruential generator. */
struct generator { uint8_t degree, lag, front, rear; uint32_t words[]; };

static union { struct generator generator; char room[128]; } standard = {{.degree = 31, .lag = 3}};
static struct generator *current = &standard.generator;

static long next(struct generator *state) {
  if (state->degree == 1) return state->words[0] = (state->words[0] * 1103515245 + 12345) & INT32_MAX;
  uint32_t value = state->words[state->front] += state->words[state->rear];
  if (++state->front == state->degree) state->front = 0;
  if (++state->rear == state->degree) state->rear = 0;
  return value >> 1;
}

static void seed_with(struct generator *state, unsigned seed) {
  int32_t word = state->words[0] = seed ? seed : 1;
  for (int i = 1; i < state->degree; i++) {
    word = 16807L * (word % 127773) - 2836L * (word / 127773);
    state->words[i] = word += word < 0 ? INT32_MAX : 0;
  }
  state->front = state->lag;
  state->rear = 0;
  if (state->degree == 1) return;
  for (int discarded = 0; discarded < 10 * state->degree; discarded++) next(state);
}

/* Seeding sets the front apart from the rear. */
static long draw(void) {
  if (current->front == current->rear) seed_with(current, 1);
  return next(current);
}

static char *switch_to(char *buffer) {
  char *previous = (char *)current;
  current = (struct generator *)buffer;
  return previous;
}

weak long random(void) { return draw(); }
weak void srandom(unsigned seed) { seed_with(current, seed); }
weak int rand(void) { return draw(); }
weak void srand(unsigned seed) { seed_with(current, seed); }
weak char *setstate(char *buffer) { return switch_to(buffer); }

weak char *initstate(unsigned seed, char *buffer, size_t size) {
  if (size < 8) {
    errno = EINVAL;
    return 0;
  }
  struct generator *state = (struct generator *)buffer;
  state->degree = size < 32 ? 1 : size < 64 ? 7 : size < 128 ? 15 : size < 256 ? 31 : 63;
  state->lag = state->degree == 7 || state->degree == 31 ? 3 : 1;
  seed_with(state, seed);
  return switch_to(buffer);
}
