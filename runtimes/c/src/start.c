/* Entry points of a C, C++ or Rust program. */
#include <stdlib.h>
#include "process.h"

void __wasm_call_ctors(void);
weak int __main_void(void);
weak int __main_argc_argv(int, char **);
/* The name that fuelrun gives to a `main` of any other form. */
weak int __fuelrun_main(int, char **, char **);
extern char **__environ;
weak void __fuelrun_prepare_streams(void);
weak int __fuelrun_catch_all(int (*)(void));

/* Runs once, when the module is built: every run starts from the memory that it leaves. */
__attribute__((export_name("fuelrun_prepare"))) void __fuelrun_prepare(void) {
  if (__fuelrun_prepare_streams) __fuelrun_prepare_streams();
}

static int construct_and_run(void) {
  __wasm_call_ctors();
  if (__main_void) return __main_void();
  int count;
  char **arguments = __fuelrun_arguments(&count);
  return __main_argc_argv ? __main_argc_argv(count, arguments) : __fuelrun_main(count, arguments, __environ);
}

void _start(void) {
  __fuelrun_load_environment();
  int status = __fuelrun_catch_all ? __fuelrun_catch_all(construct_and_run) : construct_and_run();
  __funcs_on_exit();
  __stdio_exit();
  /* Returning is cheaper than the trap by which proc_exit leaves. */
  if (status) _Exit(status);
}
