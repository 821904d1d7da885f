/* The state that musl's start-up code would set, and the ways in which a process ends. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include "pthread_impl.h"
#include "process.h"

static size_t no_auxiliary_values[2];
struct __libc __libc = {.page_size = 4096, .auxv = no_auxiliary_values};
size_t __hwcap, __sysinfo;
char *__progname = "main", *__progname_full = "main";
weak_alias(__progname, program_invocation_short_name);
weak_alias(__progname_full, program_invocation_name);
volatile int __thread_list_lock;

extern void *__pthread_tsd_main[];
/* `exit` walks the list of threads, which must therefore be a ring. */
struct pthread __main_thread = {
    .self = &__main_thread, .next = &__main_thread, .prev = &__main_thread,
    .tid = 1, .tsd = __pthread_tsd_main, .locale = &libc.global_locale,
    .robust_list.head = &__main_thread.robust_list.head,
};

static char **fetch_strings(uint32_t count, uint32_t size, int (*get)(host_ptr, host_ptr)) {
  char **strings = calloc(1, (count + 1) * sizeof *strings + size);
  host_ptr *narrow = (host_ptr *)strings;
  get(to_host(narrow), to_host(strings + count + 1));
  /* Backwards, because each pointer widens in place. */
  for (uint32_t i = count; i--;) {
    host_ptr pointer;
    __builtin_memcpy(&pointer, narrow + i, sizeof pointer);
    strings[i] = from_host(pointer);
  }
  return strings;
}

static int get_arguments(host_ptr list, host_ptr text) { return __wasi_args_get(list, text); }
static int get_environment(host_ptr list, host_ptr text) { return __wasi_environ_get(list, text); }

char **__fuelrun_arguments(int *count) {
  uint32_t size;
  __wasi_args_sizes_get(to_host(count), to_host(&size));
  return fetch_strings(*count, size, get_arguments);
}

void __fuelrun_load_environment(void) {
  static char *empty[1];
  uint32_t count, size;
  __wasi_environ_sizes_get(to_host(&count), to_host(&size));
  __environ = count ? fetch_strings(count, size, get_environment) : empty;
}

/* Lowering calls this wherever the stack pointer passes its low-water mark. */
__attribute__((export_name("fuelrun_stack_grew"))) int64_t __fuelrun_report_stack(int64_t pointer) {
  return __fuelrun_stack_grew(pointer);
}

_Noreturn void exit(int status) {
  __funcs_on_exit();
  __stdio_exit();
  _Exit(status);
}

_Noreturn void abort(void) { __fuelrun_fail(FAILURE_ABORT); }
