/* What the files of printf and scanf share. Formats mean what they mean to glibc, even where the
 * standard leaves that open, since programs were tried against it. */
#pragma once
#include <ctype.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include "stdio_impl.h"

/* What a length modifier says of an argument. glibc does not tell `ll` from `L`, so LONGEST is both
 * long long and long double. */
enum length { SHORTEST, SHORT, PLAIN, LONG, LONGEST };

static inline enum length parse_length(const char **format) {
  switch (*(*format)++) {
  case 'h': return **format == 'h' ? (++*format, SHORTEST) : SHORT;
  case 'l': return **format == 'l' ? (++*format, LONGEST) : LONG;
  case 'L': case 'q': return LONGEST;
  case 'j': case 't': case 'z': case 'Z': return LONG;
  default: --*format; return PLAIN;
  }
}

/* Whether a directive, from just after its `%`, goes straight to a length or a conversion, as most do. */
static inline bool has_only_letters(const char *format) { return *format >= 'a'; }

/* Reads any digits. A number beyond an int becomes INT_MAX + 1. */
static inline long parse_number(const char **format) {
  long number = 0;
  for (; isdigit(**format); ++*format) {
    number = number * 10 + (**format - '0');
    if (number > INT_MAX) number = INT_MAX + 1L;
  }
  return number;
}

/* Reads the `3$` that names an argument by its position, and returns 0 if there is none. */
static inline long parse_position(const char **format) {
  const char *end = *format;
  long position = parse_number(&end);
  if (!position || *end != '$') return 0;
  *format = end + 1;
  return position;
}

static inline void store_integer(void *place, enum length length, uint64_t value) {
  if (length == PLAIN) *(int *)place = value;
  else if (length == SHORT) *(short *)place = value;
  else if (length == SHORTEST) *(char *)place = value;
  else *(long *)place = value;
}

/* One of printf's directives, such as `%-8.3Lf`. */
struct directive {
  bool is_alternative, is_left_aligned, pads_with_zeros, shows_plus, shows_space, groups_digits, has_local_digits;
  /* The precision is negative if none is given. */
  long width, precision;
  enum length length;
  char conversion;
};

struct output { FILE *file; long count; };

static inline void put(struct output *output, const char *text, long size) {
  if (size <= 0) return;
  output->count += size;
  if (!ferror(output->file)) __fwritex((const unsigned char *)text, size, output->file);
}

static inline const char *sign_of(const struct directive *directive, bool is_negative) {
  return is_negative ? "-" : directive->shows_plus ? "+" : directive->shows_space ? " " : "";
}

/* print.c. A field holds a prefix, such as a sign, and then `size` characters that the caller puts.
 * Starting one returns the number of spaces that must follow those. */
hidden long __start_field(struct output *, const struct directive *, const char *prefix, long size);
hidden void __put_repeated(struct output *, char character, long count);

/* print.c. slots.c sets this for the next call of vfprintf, which musl's functions make. */
extern hidden bool __next_list_has_slots;

/* print_float.c */
hidden void __print_double(struct output *, struct directive *, double);
hidden void __print_long_double(struct output *, struct directive *, long double);
