#pragma once
#include <features.h>
#include <stdint.h>

struct k_sigaction;
long __signal_action(int number, const struct k_sigaction *action, struct k_sigaction *old);
/* Does what the program has asked for on this signal. Returns whether a handler ran. */
int __signal_deliver(int number);
/* The moment at which a timer will interrupt a sleep, or 0. Linked only with `setitimer`. */
weak uint64_t __timer_deadline(void);
/* Delivers the signals of the timers that are due. Returns whether a handler ran. */
weak int __timer_fire(void);
/* In nanoseconds. */
uint64_t __clock_now(long clock);
