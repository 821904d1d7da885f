/* Functions of glibc that musl lacks, or that cannot work in a guest. A program that mentions one
 * still links, and a call fails in the way that the function's manual allows. They are weak because
 * they share a file, and a program may define any one of them. */
#define _GNU_SOURCE
#include <errno.h>
#include <execinfo.h>
#include <fenv.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <shadow.h>
#include <stdio.h>
#include <sys/io.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

static int unsupported(void) {
  errno = ENOSYS;
  return -1;
}

weak pid_t fork(void) { return unsupported(); }
weak pid_t _Fork(void) { return unsupported(); }
weak int clone(int (*body)(void *), void *stack, int flags, void *argument, ...) { return unsupported(); }
weak int timer_create(clockid_t clock, struct sigevent *event, timer_t *timer) { return unsupported(); }
weak int ioperm(unsigned long first, unsigned long count, int is_allowed) { return unsupported(); }
weak int iopl(int level) { return unsupported(); }
weak int feenableexcept(int exceptions) { return unsupported(); }
weak int fedisableexcept(int exceptions) { return unsupported(); }
weak int pthread_mutexattr_getprioceiling(const pthread_mutexattr_t *attributes, int *ceiling) { return ENOSYS; }
weak int pthread_mutexattr_setprioceiling(pthread_mutexattr_t *attributes, int ceiling) { return ENOSYS; }

weak struct spwd *sgetspent(const char *line) {
  errno = ENOSYS;
  return 0;
}

/* A guest has no shared objects to visit. */
weak int dl_iterate_phdr(int (*visit)(struct dl_phdr_info *, size_t, void *), void *argument) { return 0; }

/* glibc's, too, only flushes the streams. */
weak int fcloseall(void) { return fflush(0); }

/* WebAssembly can neither switch nor inspect its stack. */
weak int getcontext(ucontext_t *context) { return unsupported(); }
weak int setcontext(const ucontext_t *context) { return unsupported(); }
weak int swapcontext(ucontext_t *saved, const ucontext_t *context) { return unsupported(); }
weak void makecontext(ucontext_t *context, void (*body)(), int count, ...) {}
weak int backtrace(void **frames, int capacity) { return 0; }
weak char **backtrace_symbols(void *const *frames, int count) { return calloc(count, sizeof(char *)); }
weak void backtrace_symbols_fd(void *const *frames, int count, int fd) {}

/* The allocator has no settings, and never gives memory back. */
weak int mallopt(int setting, int value) { return 0; }
weak int malloc_trim(size_t kept) { return 0; }
