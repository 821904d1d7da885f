/* The printf family for a list in which an int has eight bytes, as on x86-64, so that an integer of the
 * wrong size does not shift those after it. `src/program/build/ir/printf.rs` sends a program's calls here. */
#include <stdarg.h>
#include "format.h"

#define WITH_SLOTS(call) \
  va_list list; \
  va_start(list, format); \
  __next_list_has_slots = true; \
  int count = call; \
  __next_list_has_slots = false; \
  va_end(list); \
  return count;

int __printf_with_slots(const char *format, ...) { WITH_SLOTS(vfprintf(stdout, format, list)) }
int __fprintf_with_slots(FILE *file, const char *format, ...) { WITH_SLOTS(vfprintf(file, format, list)) }
int __sprintf_with_slots(char *text, const char *format, ...) { WITH_SLOTS(vsprintf(text, format, list)) }
int __snprintf_with_slots(char *text, size_t size, const char *format, ...) { WITH_SLOTS(vsnprintf(text, size, format, list)) }
