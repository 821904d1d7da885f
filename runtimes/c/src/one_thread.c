/* What musl and libstdc++ need of the code for threads and processes that is left out. */
#include <errno.h>
#include "pthread_impl.h"

int __cxa_atexit(void (*destructor)(void *), void *object, void *library);

/* All threads share one copy of a thread_local object, so it lasts as long as the program. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library) {
  return __cxa_atexit(destructor, object, library);
}

void __synccall(void (*body)(void *), void *argument) { body(argument); }
int __clone(int (*body)(void *), void *stack, int flags, void *argument, ...) { return -ENOSYS; }
void __restore(void) {}
void __restore_rt(void) {}
