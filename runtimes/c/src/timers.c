/* Interval timers, and so `alarm`, on the guest's clocks. */
#include <errno.h>
#include <signal.h>
#include <sys/time.h>
#include <time.h>
#include "signals.h"

enum { TIMERS = 3 };
/* In nanoseconds. A timer whose deadline is 0 is off. */
static struct timer { uint64_t deadline, interval; } timers[TIMERS];
static const int signals[TIMERS] = {[ITIMER_REAL] = SIGALRM, [ITIMER_VIRTUAL] = SIGVTALRM, [ITIMER_PROF] = SIGPROF};

static uint64_t now(int which) { return __clock_now(which == ITIMER_REAL ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID); }
static uint64_t nanoseconds(struct timeval time) { return (time.tv_sec * 1000000 + time.tv_usec) * 1000; }
static struct timeval interval(uint64_t time) { return (struct timeval){time / 1000000000, time / 1000 % 1000000}; }

int getitimer(int which, struct itimerval *value) {
  if ((unsigned)which >= TIMERS) return errno = EINVAL, -1;
  uint64_t deadline = timers[which].deadline, time = now(which);
  *value = (struct itimerval){interval(timers[which].interval), interval(deadline > time ? deadline - time : 0)};
  return 0;
}

int setitimer(int which, const struct itimerval *value, struct itimerval *old) {
  if ((unsigned)which >= TIMERS) return errno = EINVAL, -1;
  uint64_t wait = nanoseconds(value->it_value), again = nanoseconds(value->it_interval);
  if (old) getitimer(which, old);
  timers[which] = (struct timer){wait ? now(which) + wait : 0, again};
  return 0;
}

uint64_t __timer_deadline(void) { return timers[ITIMER_REAL].deadline; }

int __timer_fire(void) {
  int handled = 0;
  for (int which = 0; which < TIMERS; which++) {
    struct timer *timer = &timers[which];
    uint64_t time;
    if (!timer->deadline || (time = now(which)) < timer->deadline) continue;
    timer->deadline = timer->interval ? time + timer->interval : 0;
    handled |= __signal_deliver(signals[which]);
  }
  return handled;
}

/* Where this is linked, lowering calls it every few thousand iterations of any loop. */
__attribute__((export_name("fuelrun_poll_timer"))) void __fuelrun_poll_timer(void) { __timer_fire(); }
