/* A thread runs to its end inside pthread_create, which is one legal schedule for
 * a program that starts a thread to get a larger stack. */
#include <errno.h>
#include <setjmp.h>
#include <stdlib.h>
#include <threads.h>
#include "pthread_impl.h"

/* The innermost thread that is running, and where pthread_exit ends it. Null in the main thread. */
static struct running { pthread_t thread; jmp_buf end; } *running;

/* musl knows only the main thread, whose cleanup handlers and values of keys each new thread sets aside. */
int pthread_create(pthread_t *restrict thread, const pthread_attr_t *restrict attributes,
                   void *(*body)(void *), void *restrict argument) {
  struct running own = {calloc(1, sizeof **thread)}, *outer = running;
  if (!own.thread) return EAGAIN;
  void *values[PTHREAD_KEYS_MAX] = {0};
  pthread_t self = __pthread_self();
  struct pthread before = *self;
  self->tsd = values;
  self->tsd_used = 0;
  self->cancelbuf = 0;

  *thread = own.thread;
  running = &own;
  if (!setjmp(own.end)) own.thread->result = body(argument);
  __pthread_tsd_run_dtors();
  running = outer;

  self->tsd = before.tsd;
  self->tsd_used = before.tsd_used;
  self->cancelbuf = before.cancelbuf;
  return 0;
}

/* The jump is an exception, so C++ destructors run on the way, as they do with glibc. */
_Noreturn void pthread_exit(void *result) {
  pthread_t self = __pthread_self();
  while (self->cancelbuf) _pthread_cleanup_pop(self->cancelbuf, 1);
  if (running) {
    running->thread->result = result;
    longjmp(running->end, 1);
  }
  /* Every other thread has ended already. */
  __pthread_tsd_run_dtors();
  exit(0);
}

void __do_cleanup_push(struct __ptcb *handler) {
  handler->__next = __pthread_self()->cancelbuf;
  __pthread_self()->cancelbuf = handler;
}

void __do_cleanup_pop(struct __ptcb *handler) { __pthread_self()->cancelbuf = handler->__next; }

int pthread_join(pthread_t thread, void **result) {
  if (thread == __pthread_self()) return EDEADLK;
  if (result) *result = thread->result;
  free(thread);
  return 0;
}

int pthread_tryjoin_np(pthread_t thread, void **result) { return pthread_join(thread, result); }
int pthread_timedjoin_np(pthread_t thread, void **result, const struct timespec *deadline) { return pthread_join(thread, result); }

/* A thread that detaches itself is still running, and keeps its record. */
int pthread_detach(pthread_t thread) {
  if (!running || running->thread != thread) pthread_join(thread, 0);
  return 0;
}

/* Any other thread has ended, or waits for this one to end. */
int pthread_cancel(pthread_t thread) { return 0; }

/* C11's threads return an int, and in WebAssembly a call's type must match exactly. */
struct c11_call { thrd_start_t body; void *argument; };

static void *run_c11_call(void *call) {
  struct c11_call *own = call;
  return (void *)(intptr_t)own->body(own->argument);
}

int thrd_create(thrd_t *thread, thrd_start_t body, void *argument) {
  return pthread_create(thread, 0, run_c11_call, &(struct c11_call){body, argument}) ? thrd_nomem : thrd_success;
}

int thrd_detach(thrd_t thread) { return pthread_detach(thread); }
weak_alias(pthread_exit, __pthread_exit);
weak_alias(pthread_join, __pthread_join);
