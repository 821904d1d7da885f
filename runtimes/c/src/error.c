/* glibc's <error.h>. The functions are weak because many programs have an `error` of their own. */
#define _GNU_SOURCE
#include <errno.h>
#include <error.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void report(int status, int cause, const char *file, unsigned line, const char *format, va_list arguments) {
  fflush(stdout);
  if (file) fprintf(stderr, "%s:%s:%u: ", program_invocation_name, file, line);
  else fprintf(stderr, "%s: ", program_invocation_name);
  vfprintf(stderr, format, arguments);
  if (cause) fprintf(stderr, ": %s", strerror(cause));
  fputc('\n', stderr);
  if (status) exit(status);
}

weak void error(int status, int cause, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report(status, cause, 0, 0, format, arguments);
  va_end(arguments);
}

weak void error_at_line(int status, int cause, const char *file, unsigned line, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report(status, cause, file, line, format, arguments);
  va_end(arguments);
}
