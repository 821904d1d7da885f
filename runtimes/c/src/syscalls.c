/* musl's one door to the system: Linux's call numbers, answered through WASI. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include "files.h"
#include "host.h"
#include "signals.h"

enum { BILLION = 1000000000, WASI_REALTIME = 0, WASI_MONOTONIC = 1, WASI_CPU_TIME = 2 };

static int wasi_clock(long clock) {
  if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE) return WASI_REALTIME;
  return clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID ? WASI_CPU_TIME : WASI_MONOTONIC;
}

uint64_t __clock_now(long clock) {
  uint64_t nanoseconds;
  __wasi_clock_time_get(wasi_clock(clock), 1, to_host(&nanoseconds));
  return nanoseconds;
}

static struct timespec split(uint64_t nanoseconds) { return (struct timespec){nanoseconds / BILLION, nanoseconds % BILLION}; }
static struct timespec now(long clock) { return split(__clock_now(clock)); }

/* With no `time`, only a signal ends the sleep. */
static long sleep_on(long clock, int absolute, const struct timespec *time, struct timespec *left) {
  uint64_t wanted = time ? time->tv_sec * BILLION + time->tv_nsec : 0, past = absolute ? __clock_now(clock) : 0;
  uint64_t end = time ? __clock_now(CLOCK_MONOTONIC) + (wanted > past ? wanted - past : 0) : UINT64_MAX;
  for (;;) {
    uint64_t deadline = __timer_deadline ? __timer_deadline() : 0, until = deadline && deadline < end ? deadline : end;
    if (until == UINT64_MAX) __fuelrun_fail(FAILURE_DEADLOCK);
    struct { uint64_t user_data, tag, clock, timeout, precision, absolute; } timer = {
        .clock = WASI_MONOTONIC, .timeout = until, .absolute = 1};
    uint64_t event[4];
    uint32_t ready;
    if (__wasi_poll_oneoff(to_host(&timer), to_host(event), 1, to_host(&ready))) return -EINVAL;
    if (until == end) return 0;
    if (left) *left = split(end - until);
    if (__timer_fire()) return -EINTR;
  }
}

static long resource_usage(struct rusage *usage) {
  struct timespec time = now(CLOCK_PROCESS_CPUTIME_ID);
  /* The kernel's structure ends where musl's reserved tail begins. */
  memset(usage, 0, offsetof(struct rusage, __reserved));
  usage->ru_utime = (struct timeval){time.tv_sec, time.tv_nsec / 1000};
  return 0;
}

/* Only this thread could end a wait, so one with no time-out never ends. */
static long futex(int operation, const struct timespec *timeout) {
  if (operation & 127) return 0;
  return sleep_on(CLOCK_MONOTONIC, 0, timeout, 0) ?: -ETIMEDOUT;
}

static long transfer(int writing, long fd, long start, long size, long offset) {
  return __file_transfer(writing, fd, &(struct iovec){(void *)start, size}, 1, offset);
}

long __wasm_syscall(long number, long a, long b, long c, long d, long e, long f) {
  char *path = (char *)b;
  switch (number) {
  case SYS_read: case SYS_write: return transfer(number == SYS_write, a, b, c, -1);
  case SYS_pread64: case SYS_pwrite64: return transfer(number == SYS_pwrite64, a, b, c, d);
  case SYS_readv: case SYS_writev: return __file_transfer(number == SYS_writev, a, (void *)b, c, -1);
  case SYS_lseek: return __file_seek(a, b, c);
  case SYS_close: return __file_close(a);
  case SYS_dup: return __file_duplicate(a, -1);
  case SYS_dup3: return __file_duplicate(a, b);
  case SYS_fcntl: return __file_control(a, b);
  case SYS_ftruncate: return __file_truncate(a, b);
  case SYS_openat: return __file_open(a, path, c);
  case SYS_fstat: return __file_status(a, 0, (void *)b);
  case SYS_newfstatat: return __file_status(a, d & AT_EMPTY_PATH && !*path ? 0 : path, (void *)c);
  case SYS_faccessat: case SYS_fchmodat: case SYS_utimensat: return __file_status(a, path, 0);
  case SYS_readlinkat: return __file_status(a, path, 0) ?: -EINVAL;
  case SYS_getdents64: return __file_list(a, (char *)b, c);
  case SYS_mkdirat: return __file_make_folder(a, path);
  case SYS_unlinkat: return __file_remove(a, path, c);
  case SYS_renameat2: return __file_rename(a, path, c, (char *)d);
  case SYS_mmap: return __file_map(b, d, e, f);
  case SYS_munmap: return __file_unmap((void *)a, b);
  case SYS_chdir: return __file_change_folder(AT_FDCWD, (char *)a);
  case SYS_fchdir: return __file_change_folder(a, ".");
  case SYS_getcwd: return __file_current_folder((char *)a, b);
  case SYS_ioctl: return -ENOTTY;

  case SYS_clock_gettime: *(struct timespec *)b = now(a); return 0;
  case SYS_clock_getres: if (b) *(struct timespec *)b = (struct timespec){0, 1}; return 0;
  case SYS_nanosleep: return sleep_on(CLOCK_MONOTONIC, 0, (void *)a, (void *)b);
  case SYS_clock_nanosleep: return sleep_on(a, b & TIMER_ABSTIME, (void *)c, (void *)d);
  case SYS_ppoll: return b ? -ENOSYS : sleep_on(CLOCK_MONOTONIC, 0, (void *)c, 0);
  case SYS_getrusage: return resource_usage((void *)b);
  case SYS_futex: return futex(b, (void *)d);
  case SYS_getrandom: return __wasi_random_get(to_host((void *)a), b) ? -EFAULT : b;

  case SYS_uname: *(struct utsname *)a = (struct utsname){"Linux", "fuelrun", "6.1.0", "1", "wasm64"}; return 0;
  case SYS_getuid: case SYS_geteuid: case SYS_getgid: case SYS_getegid: return 1000;
  case SYS_getpid: case SYS_getppid: case SYS_gettid: return 1;
  case SYS_sched_getaffinity: memset((void *)c, 0, b); *(char *)c = 1; return b;
  case SYS_prlimit64: if (d) *(struct rlimit *)d = (struct rlimit){RLIM_INFINITY, RLIM_INFINITY}; return 0;
  case SYS_rt_sigaction: return __signal_action(a, (void *)b, (void *)c);
  case SYS_rt_sigprocmask: case SYS_sigaltstack: case SYS_sched_yield: case SYS_madvise: case SYS_mprotect:
  case SYS_fsync: case SYS_fdatasync: case SYS_fchmod: case SYS_umask: return 0;
  case SYS_kill: case SYS_tkill: __signal_deliver(b); return 0;
  case SYS_exit: case SYS_exit_group: __wasi_proc_exit(a & 255);
  }
  return -ENOSYS;
}
