/* vfprintf, on which musl builds the rest of the printf family. */
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <wchar.h>
#include "format.h"

/* How an argument is passed. An int takes four bytes of the list, unless the list has slots of eight. */
enum type { NOTHING, INT, WORD, DOUBLE, LONG_DOUBLE };
union value { int64_t integer; void *pointer; double real; long double long_real; };

enum { MAX_POSITION = 64, NEXT_ARGUMENT = 0, NO_ARGUMENT = -1 };

/* The positions of the arguments that a directive takes. */
struct positions { long width, precision, value; };

/* `numbered` is filled when the first directive that names a position is met. */
struct arguments {
  va_list first, next;
  const char *format;
  bool has_slots, has_numbered;
  union value numbered[MAX_POSITION + 1];
};

bool __next_list_has_slots;

/* Reads what comes before a directive's length: a position, flags, a width and a precision.
 * `I` is a flag for locales, so Windows's `%I64d` is an int in 64 columns. */
static void parse_layout(const char **format, struct directive *directive, struct positions *positions) {
  positions->value = parse_position(format);
  for (;; ++*format) {
    if (**format == '#') directive->is_alternative = true;
    else if (**format == '-') directive->is_left_aligned = true;
    else if (**format == '0') directive->pads_with_zeros = true;
    else if (**format == '+') directive->shows_plus = true;
    else if (**format == ' ') directive->shows_space = true;
    else if (**format == '\'') directive->groups_digits = true;
    else if (**format == 'I') directive->has_local_digits = true;
    else break;
  }
  if (**format == '*') {
    ++*format;
    positions->width = parse_position(format);
  } else {
    directive->width = parse_number(format);
  }
  if (**format != '.') return;
  ++*format;
  if (**format == '*') {
    ++*format;
    positions->precision = parse_position(format);
  } else {
    directive->precision = parse_number(format);
  }
}

/* Reads from just after the `%`, and stays at the end of a format that has no conversion. */
static inline void parse(const char **format, struct directive *directive, struct positions *positions) {
  *directive = (struct directive){.precision = -1};
  *positions = (struct positions){NO_ARGUMENT, NO_ARGUMENT, NEXT_ARGUMENT};
  if (!has_only_letters(*format)) parse_layout(format, directive, positions);
  directive->length = parse_length(format);
  directive->conversion = **format;
  if (**format) ++*format;
}

static inline enum type type_of(const struct directive *directive) {
  switch (directive->conversion) {
  case 'd': case 'i': case 'u': case 'o': case 'x': case 'X': case 'b': case 'B':
    return directive->length > PLAIN ? WORD : INT;
  case 'a': case 'A': case 'e': case 'E': case 'f': case 'F': case 'g': case 'G':
    return directive->length == LONGEST ? LONG_DOUBLE : DOUBLE;
  case 'c': case 'C': return INT;
  case 's': case 'S': case 'p': case 'n': return WORD;
  default: return NOTHING;
  }
}

static inline void fetch(union value *value, enum type type, va_list *list, bool has_slots) {
  if (type == INT && !has_slots) value->integer = va_arg(*list, int);
  else if (type == INT || type == WORD) value->integer = va_arg(*list, int64_t);
  else if (type == DOUBLE) value->real = va_arg(*list, double);
  else if (type == LONG_DOUBLE) value->long_real = va_arg(*list, long double);
}

/* Where an argument lies depends on the types of those before it, which only the whole format tells. */
static void fetch_numbered(struct arguments *arguments) {
  enum type types[MAX_POSITION + 1] = {NOTHING};
  long last = 0;
  for (const char *format = arguments->format; (format = strchr(format, '%'));) {
    struct directive directive;
    struct positions positions;
    format++;
    parse(&format, &directive, &positions);
    long used[] = {positions.width, positions.precision, positions.value};
    enum type used_as[] = {INT, INT, type_of(&directive)};
    for (int i = 0; i < 3; i++) {
      if (used[i] < 1 || used[i] > MAX_POSITION) continue;
      types[used[i]] = used_as[i];
      if (used[i] > last) last = used[i];
    }
  }
  for (long position = 1; position <= last; position++)
    fetch(&arguments->numbered[position], types[position] ?: INT, &arguments->first, arguments->has_slots);
  arguments->has_numbered = true;
}

static inline union value take(struct arguments *arguments, long position, enum type type) {
  union value value = {0};
  if (position == NEXT_ARGUMENT) {
    fetch(&value, type, &arguments->next, arguments->has_slots);
    return value;
  }
  if (!arguments->has_numbered) fetch_numbered(arguments);
  return arguments->numbered[position];
}

void __put_repeated(struct output *output, char character, long count) {
  if (count <= 0) return;
  char run[64];
  __builtin_memset(run, character, sizeof run);
  for (; count > 0; count -= sizeof run) put(output, run, count < sizeof run ? count : sizeof run);
}

long __start_field(struct output *output, const struct directive *directive, const char *prefix, long size) {
  long prefix_size = *prefix ? strlen(prefix) : 0, padding = directive->width - prefix_size - size;
  if (!directive->is_left_aligned && !directive->pads_with_zeros) __put_repeated(output, ' ', padding);
  put(output, prefix, prefix_size);
  if (directive->is_left_aligned) return padding;
  if (directive->pads_with_zeros) __put_repeated(output, '0', padding);
  return 0;
}

static void print_text(struct output *output, struct directive *directive, const char *text, long size) {
  directive->pads_with_zeros = false;
  long spaces = __start_field(output, directive, "", size);
  put(output, text, size);
  __put_repeated(output, ' ', spaces);
}

static void print_string(struct output *output, struct directive *directive, const char *text) {
  if (!text) text = directive->precision < 0 || directive->precision >= 6 ? "(null)" : "";
  print_text(output, directive, text, directive->precision < 0 ? strlen(text) : strnlen(text, directive->precision));
}

/* Returns false if a character has no encoding. */
static bool print_wide_string(struct output *output, struct directive *directive, const wchar_t *text) {
  char bytes[MB_LEN_MAX];
  long size = 0, count = 0, limit = directive->precision < 0 ? LONG_MAX : directive->precision;
  for (; size < limit && text[count]; count++) {
    int length = wctomb(bytes, text[count]);
    if (length < 0) return false;
    if (size + length > limit) break;
    size += length;
  }
  directive->pads_with_zeros = false;
  long spaces = __start_field(output, directive, "", size);
  for (long i = 0; i < count; i++) put(output, bytes, wctomb(bytes, text[i]));
  __put_repeated(output, ' ', spaces);
  return true;
}

/* Writes backwards from `end`, and returns the first digit. Zero has none. */
static char *write_digits(char *end, uint64_t number, char conversion) {
  if (conversion == 'd' || conversion == 'i' || conversion == 'u') {
    for (; number; number /= 10) *--end = '0' + number % 10;
    return end;
  }
  const char *digits = conversion == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
  int bits = conversion == 'o' ? 3 : conversion == 'b' || conversion == 'B' ? 1 : 4;
  for (; number; number >>= bits) *--end = digits[number & ((1 << bits) - 1)];
  return end;
}

static void print_integer(struct output *output, struct directive *directive, int64_t value) {
  char conversion = directive->conversion, text[64], *end = text + sizeof text, prefix[4] = "", *prefix_end = prefix;
  bool is_signed = conversion == 'd' || conversion == 'i', is_pointer = conversion == 'p';
  int unused = is_pointer || directive->length > PLAIN ? 0 : 64 - (8 << directive->length);
  value = is_signed ? (int64_t)((uint64_t)value << unused) >> unused : (uint64_t)value << unused >> unused;
  bool is_negative = is_signed && value < 0;
  char *start = write_digits(end, is_negative ? -(uint64_t)value : value, conversion);
  long zeros = (directive->precision < 0 ? 1 : directive->precision) - (end - start);
  if (zeros < 0) zeros = 0;

  char sign = is_signed || is_pointer ? *sign_of(directive, is_negative) : 0;
  if (sign) *prefix_end++ = sign;
  if (directive->is_alternative || is_pointer) {
    if (conversion == 'o' && !zeros) zeros = 1;
    if (value && strchr("bBpxX", conversion)) {
      *prefix_end++ = '0';
      *prefix_end++ = is_pointer ? 'x' : conversion;
    }
  }
  if (directive->precision >= 0) directive->pads_with_zeros = false;
  long spaces = __start_field(output, directive, prefix, zeros + (end - start));
  __put_repeated(output, '0', zeros);
  put(output, start, end - start);
  __put_repeated(output, ' ', spaces);
}

static void put_number(struct output *output, long number) {
  print_integer(output, &(struct directive){.precision = -1, .conversion = 'd'}, number);
}

/* glibc prints what it understood of the directive, which takes no argument. */
static void print_unknown(struct output *output, const struct directive *directive) {
  const char *sign = sign_of(directive, false);
  put(output, "%", 1);
  if (directive->is_alternative) put(output, "#", 1);
  if (directive->groups_digits) put(output, "'", 1);
  put(output, sign, strlen(sign));
  if (directive->is_left_aligned) put(output, "-", 1);
  else if (directive->pads_with_zeros) put(output, "0", 1);
  if (directive->has_local_digits) put(output, "I", 1);
  if (directive->width) put_number(output, directive->width);
  if (directive->precision >= 0) {
    put(output, ".", 1);
    put_number(output, directive->precision);
  }
  put(output, &directive->conversion, 1);
}

/* Returns false if a wide character has no encoding. */
static bool print_value(struct output *output, struct directive *directive, union value value) {
  bool is_wide = directive->length > PLAIN || directive->conversion == 'C' || directive->conversion == 'S';
  switch (directive->conversion) {
  case 'd': case 'i': case 'u': case 'o': case 'x': case 'X': case 'b': case 'B':
    print_integer(output, directive, value.integer);
    break;
  case 'a': case 'A': case 'e': case 'E': case 'f': case 'F': case 'g': case 'G':
    if (directive->length == LONGEST) __print_long_double(output, directive, value.long_real);
    else __print_double(output, directive, value.real);
    break;
  case 'c': case 'C': {
    char bytes[MB_LEN_MAX] = {value.integer};
    int size = is_wide ? wctomb(bytes, value.integer) : 1;
    if (size < 0) return false;
    print_text(output, directive, bytes, size);
    break;
  }
  case 's': case 'S':
    if (is_wide && value.pointer) return print_wide_string(output, directive, value.pointer);
    print_string(output, directive, value.pointer);
    break;
  case 'p':
    if (value.pointer) print_integer(output, directive, value.integer);
    else print_text(output, directive, "(nil)", 5);
    break;
  case 'm': print_string(output, directive, strerror(errno)); break;
  case 'n': store_integer(value.pointer, directive->length, output->count); break;
  case '%': put(output, "%", 1); break;
  default: print_unknown(output, directive);
  }
  return true;
}

static int fail(int error) {
  errno = error;
  return -1;
}

static int print(FILE *file, const char *format, struct arguments *arguments) {
  struct output output = {file, 0};
  for (;;) {
    const char *text = format;
    while (*format && *format != '%') format++;
    put(&output, text, format - text);
    if (output.count > INT_MAX) return fail(EOVERFLOW);
    if (!*format++) return output.count;

    struct directive directive;
    struct positions positions;
    parse(&format, &directive, &positions);
    if (!directive.conversion) return fail(EINVAL);
    if (positions.width > MAX_POSITION || positions.precision > MAX_POSITION || positions.value > MAX_POSITION) return fail(EINVAL);
    if (positions.width != NO_ARGUMENT) {
      int width = take(arguments, positions.width, INT).integer;
      directive.is_left_aligned |= width < 0;
      directive.width = __builtin_labs(width);
    }
    if (positions.precision != NO_ARGUMENT) directive.precision = (int)take(arguments, positions.precision, INT).integer;
    if (directive.width > INT_MAX || directive.precision > INT_MAX) return fail(EOVERFLOW);
    if (!print_value(&output, &directive, take(arguments, positions.value, type_of(&directive)))) return fail(EILSEQ);
  }
}

/* A stream with no buffer has one for the length of a call, so that a line is not written in pieces. */
static int print_unbuffered(FILE *file, const char *format, struct arguments *arguments) {
  unsigned char buffer[256], *own = file->buf;
  file->buf = buffer;
  file->buf_size = sizeof buffer;
  int count = __towrite(file) ? -1 : print(file, format, arguments);
  if (file->wend) file->write(file, 0, 0);
  file->buf = own;
  file->buf_size = 0;
  file->wpos = file->wbase = file->wend = 0;
  return count;
}

int vfprintf(FILE *restrict file, const char *restrict format, va_list list) {
  struct arguments arguments;
  va_copy(arguments.first, list);
  va_copy(arguments.next, list);
  arguments.format = format;
  arguments.has_numbered = false;
  arguments.has_slots = __next_list_has_slots;
  __next_list_has_slots = false;

  unsigned earlier_error = file->flags & F_ERR;
  file->flags &= ~F_ERR;
  int count = file->buf_size ? print(file, format, &arguments) : print_unbuffered(file, format, &arguments);
  if (ferror(file)) count = -1;
  file->flags |= earlier_error;
  return count;
}
