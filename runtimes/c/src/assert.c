#include <stdio.h>
#include "host.h"

_Noreturn void __assert_fail(const char *condition, const char *file, int line, const char *function) {
  fprintf(stderr, "%s:%d: %s: Assertion `%s' failed.\n", file, line, function, condition);
  __fuelrun_fail(FAILURE_ASSERTION);
}
