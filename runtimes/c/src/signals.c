/* Signals that a program sends itself. A fault is no signal here: it ends the run. */
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include "host.h"
#include "ksigaction.h"
#include "signals.h"

static struct k_sigaction actions[_NSIG];

long __signal_action(int number, const struct k_sigaction *action, struct k_sigaction *old) {
  if (action && (number == SIGKILL || number == SIGSTOP)) return -EINVAL;
  if (old) *old = actions[number];
  if (action) actions[number] = *action;
  return 0;
}

int __signal_deliver(int number) {
  if (number <= 0 || number >= _NSIG) return 0;
  struct k_sigaction action = actions[number];
  if (action.handler == SIG_IGN) return 0;
  if (action.handler == SIG_DFL) {
    if (number == SIGCHLD || number == SIGCONT || number == SIGURG || number == SIGWINCH) return 0;
    __fuelrun_fail(number == SIGALRM || number == SIGVTALRM || number == SIGPROF ? FAILURE_TIMER : FAILURE_ABORT);
  }
  if (action.flags & SA_RESETHAND) actions[number].handler = SIG_DFL;
  if (action.flags & SA_SIGINFO) ((void (*)(int, siginfo_t *, void *))action.handler)(number, &(siginfo_t){.si_signo = number}, 0);
  else action.handler(number);
  return 1;
}
