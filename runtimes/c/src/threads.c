/* A thread runs to its end inside pthread_create, which is one legal schedule for
 * a program that starts a thread to get a larger stack. */
#include <errno.h>
#include <stdlib.h>
#include "pthread_impl.h"

int pthread_create(pthread_t *restrict thread, const pthread_attr_t *restrict attributes,
                   void *(*body)(void *), void *restrict argument) {
  *thread = calloc(1, sizeof **thread);
  (*thread)->result = body(argument);
  return 0;
}

int pthread_join(pthread_t thread, void **result) {
  if (result) *result = thread->result;
  free(thread);
  return 0;
}

int pthread_detach(pthread_t thread) { return pthread_join(thread, 0); }
_Noreturn void pthread_exit(void *result) { exit(0); }

void __synccall(void (*body)(void *), void *argument) { body(argument); }
int __clone(int (*body)(void *), void *stack, int flags, void *argument, ...) { return -ENOSYS; }
void __restore(void) {}
void __restore_rt(void) {}

pid_t fork(void) {
  errno = ENOSYS;
  return -1;
}
