/* vfscanf, on which musl builds the rest of the scanf family.
 *
 * Like glibc, it takes the longest text that could begin a number and converts what it can of that,
 * so "1e+" is 1 and "0x" is 0. `shgetc` reads within a field's width, and `shunget` puts one back. */
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <wchar.h>
#include "format.h"
#include "shgetc.h"

enum outcome { MATCHED, MISMATCHED, INPUT_ENDED };

/* One of scanf's directives. It has no place if its result is not wanted. */
struct field { void *place; long width; bool allocates; enum length length; };

/* Characters that are being collected. They move to the heap if they outgrow the room here. */
struct text { char *start; size_t size, capacity; char room[64]; };

static inline void start_text(struct text *text) {
  text->start = text->room;
  text->size = 0;
  text->capacity = sizeof text->room;
}

static inline void free_text(struct text *text) {
  if (text->start != text->room) free(text->start);
}

static void grow(struct text *text) {
  char *larger = malloc(text->capacity *= 2);
  if (!larger) abort();
  memcpy(larger, text->start, text->size);
  free_text(text);
  text->start = larger;
}

static inline void append(struct text *text, char character) {
  if (text->size == text->capacity) grow(text);
  text->start[text->size++] = character;
}

static inline int lower(int character) { return character | ('a' ^ 'A'); }

/* 16 for anything that is no hexadecimal digit. */
static inline unsigned digit_value(int character) {
  if (isdigit(character)) return character - '0';
  return lower(character) >= 'a' && lower(character) <= 'f' ? lower(character) - 'a' + 10 : 16;
}

/* Reads the rest of a word, in either case. A character that does not fit is lost, as with glibc. */
static bool read_word(FILE *file, const char *rest) {
  for (; *rest; rest++)
    if (lower(shgetc(file)) != *rest) return false;
  return true;
}

/* A base of 0 is taken from the number's prefix. A number beyond 64 bits saturates, as in strtol. */
static enum outcome scan_integer(FILE *file, const struct field *field, unsigned base, bool is_signed, bool is_pointer) {
  int next = shgetc(file);
  bool is_negative = next == '-', has_digits = false, overflows = false;
  uint64_t size = 0;
  if (is_pointer && next == '(') {
    if (!read_word(file, "nil)")) return MISMATCHED;
  } else {
    if (next == '-' || next == '+') next = shgetc(file);
    if (next == '0' && (base == 0 || base == 16)) {
      has_digits = true;
      next = shgetc(file);
      if (lower(next) == 'x') {
        base = 16;
        next = shgetc(file);
      }
    }
    if (base == 0) base = has_digits ? 8 : 10;
    for (unsigned digit; (digit = digit_value(next)) < base; next = shgetc(file)) {
      has_digits = true;
      if (size >> 59) overflows |= size > (UINT64_MAX - digit) / base;
      size = size * base + digit;
    }
    shunget(file);
    if (!has_digits) return MISMATCHED;
  }
  uint64_t value = is_negative ? -size : size, limit = is_signed ? (uint64_t)INT64_MAX + is_negative : UINT64_MAX;
  if (overflows || size > limit) {
    errno = ERANGE;
    value = limit;
  }
  if (field->place) store_integer(field->place, is_pointer ? LONG : field->length, value);
  return MATCHED;
}

/* Collects a number's characters after its sign, from `next` on. Returns false if they cannot begin one. */
static bool collect_real(FILE *file, int next, struct text *text) {
  if (lower(next) == 'n' || lower(next) == 'i') {
    const char *name = lower(next) == 'n' ? "nan" : "inf";
    if (!read_word(file, name + 1)) return false;
    for (int i = 0; i < 3; i++) append(text, name[i]);
    if (*name == 'n') return true;
    if (lower(shgetc(file)) == 'i') return read_word(file, "nity");
    shunget(file);
    return true;
  }
  bool is_hexadecimal = false, has_digits = false, has_point = false, has_exponent = false;
  size_t start = text->size;
  for (int previous = 0;; previous = next, next = shgetc(file)) {
    char exponent_letter = is_hexadecimal ? 'p' : 'e';
    if (digit_value(next) < (is_hexadecimal && !has_exponent ? 16 : 10)) {
      has_digits = true;
    } else if (next == '.' && !has_point && !has_exponent) {
      has_point = true;
    } else if (lower(next) == exponent_letter && has_digits && !has_exponent) {
      has_exponent = true;
    } else if (lower(next) == 'x' && previous == '0' && text->size == start + 1) {
      is_hexadecimal = true;
      has_digits = false;
    } else if (!((next == '-' || next == '+') && lower(previous) == exponent_letter && has_exponent)) {
      break;
    }
    append(text, next);
  }
  shunget(file);
  return is_hexadecimal ? text->size > start + 2 : has_digits;
}

/* Most input is like "-12.5". Its digits and a power of ten are both exact, so their quotient is correctly
 * rounded. Returns false for any other text. */
static bool store_short_decimal(const struct field *field, const char *text) {
  enum { EXACT_DIGITS = 15 };
  bool is_negative = *text == '-';
  int64_t digits = 0, scale = 1, count = 0;
  for (text += is_negative; isdigit(*text) && count < EXACT_DIGITS; count++) digits = digits * 10 + (*text++ - '0');
  for (text += *text == '.'; isdigit(*text) && count < EXACT_DIGITS; count++, scale *= 10) digits = digits * 10 + (*text++ - '0');
  if (*text || field->length < LONG) return false;
  double divisor = is_negative ? -scale : scale;
  if (field->length == LONGEST) *(long double *)field->place = (long double)digits / divisor;
  else *(double *)field->place = digits / divisor;
  return true;
}

static enum outcome scan_real(FILE *file, const struct field *field) {
  struct text text;
  start_text(&text);
  int next = shgetc(file);
  if (next == '-' || next == '+') {
    append(&text, next);
    next = shgetc(file);
  }
  bool is_number = collect_real(file, next, &text);
  append(&text, 0);
  if (is_number && field->place && !store_short_decimal(field, text.start)) {
    if (field->length == LONGEST) *(long double *)field->place = strtold(text.start, 0);
    else if (field->length == LONG) *(double *)field->place = strtod(text.start, 0);
    else *(float *)field->place = strtof(text.start, 0);
  }
  free_text(&text);
  return is_number ? MATCHED : MISMATCHED;
}

/* Reads a set from just after its `[`. Returns false if it does not end. */
static bool parse_set(const char **format, bool *set) {
  const unsigned char *at = (const unsigned char *)*format;
  bool is_inverted = *at == '^';
  const unsigned char *first = at += is_inverted;
  memset(set, is_inverted, UCHAR_MAX + 1);
  for (; *at != ']' || at == first; at++) {
    if (!*at) return false;
    if (*at == '-' && at != first && at[1] != ']' && at[-1] <= at[1]) memset(set + at[-1], !is_inverted, at[1] - at[-1]);
    else set[*at] = !is_inverted;
  }
  *format = (const char *)at + 1;
  return true;
}

static inline bool is_wanted(int character, char conversion, const bool *set) {
  if (character == EOF) return false;
  return conversion == 's' ? !isspace(character) : conversion == 'c' || set[character];
}

/* For wide characters, and for text that gets memory of its own. */
static enum outcome scan_text_indirectly(FILE *file, const struct field *field, char conversion, const bool *set) {
  size_t width = field->length > PLAIN ? sizeof(wchar_t) : 1;
  mbstate_t state = {0};
  struct text text;
  start_text(&text);
  for (int next; is_wanted(next = shgetc(file), conversion, set);) {
    wchar_t character = next;
    size_t used = width == 1 ? 1 : mbrtowc(&character, &(char){next}, 1, &state);
    if (used == (size_t)-1) break;
    if (used == (size_t)-2) continue;
    for (size_t i = 0; i < width; i++) append(&text, character >> 8 * i);
  }
  shunget(file);
  bool has_matched = text.size > 0;
  if (has_matched) {
    for (size_t i = 0; i < width && conversion != 'c'; i++) append(&text, 0);
    void *place = field->allocates ? *(void **)field->place = malloc(text.size) : field->place;
    if (place) memcpy(place, text.start, text.size);
    else has_matched = false;
  }
  free_text(&text);
  return has_matched ? MATCHED : MISMATCHED;
}

/* For `%c`, `%s` and `%[`. */
static inline enum outcome scan_text(FILE *file, const struct field *field, char conversion, const bool *set) {
  if (field->place && (field->allocates || field->length > PLAIN)) return scan_text_indirectly(file, field, conversion, set);
  char *place = field->place;
  size_t size = 0;
  for (int next; is_wanted(next = shgetc(file), conversion, set); size++)
    if (place) place[size] = next;
  shunget(file);
  if (!size) return MISMATCHED;
  if (place && conversion != 'c') place[size] = 0;
  return MATCHED;
}

static inline void skip_spaces(FILE *file, long *consumed) {
  shlim(file, 0);
  while (isspace(shgetc(file))) {}
  shunget(file);
  *consumed += shcnt(file);
}

static enum outcome scan_literal(FILE *file, unsigned char wanted, long *consumed) {
  shlim(file, 0);
  int next = shgetc(file);
  if (next != wanted) {
    shunget(file);
    return next == EOF ? INPUT_ENDED : MISMATCHED;
  }
  ++*consumed;
  return MATCHED;
}

/* The format is at the conversion's letter, and is left after the directive. */
static enum outcome scan_field(FILE *file, const char **format, struct field *field, long *consumed) {
  char conversion = *(*format)++;
  bool set[UCHAR_MAX + 1];
  if (conversion == 'C' || conversion == 'S') {
    conversion = lower(conversion);
    field->length = LONG;
  }
  if (conversion == '[' && !parse_set(format, set)) return MISMATCHED;
  if (conversion == 'c' && !field->width) field->width = 1;
  if (conversion != 'c' && conversion != '[') skip_spaces(file, consumed);

  shlim(file, field->width);
  bool has_ended = shgetc(file) == EOF;
  shunget(file);
  enum outcome outcome;
  switch (conversion) {
  case 'd': outcome = scan_integer(file, field, 10, true, false); break;
  case 'i': outcome = scan_integer(file, field, 0, true, false); break;
  case 'u': outcome = scan_integer(file, field, 10, false, false); break;
  case 'o': outcome = scan_integer(file, field, 8, false, false); break;
  case 'x': case 'X': case 'p': outcome = scan_integer(file, field, 16, false, conversion == 'p'); break;
  case 'a': case 'A': case 'e': case 'E': case 'f': case 'F': case 'g': case 'G': outcome = scan_real(file, field); break;
  case 'c': case 's': case '[': outcome = scan_text(file, field, conversion, set); break;
  default: return MISMATCHED;
  }
  *consumed += shcnt(file);
  return has_ended ? INPUT_ENDED : outcome;
}

/* Reads from just after the `%` to the conversion's letter. Every argument is a pointer. */
static inline struct field parse_field(const char **format, va_list first, va_list *next) {
  struct field field = {0};
  long position = 0;
  bool is_stored = true;
  if (!has_only_letters(*format)) {
    position = parse_position(format);
    /* The other two flags are for locales. So Windows's `%I64d` is an int of at most 64 characters. */
    for (; **format == '*' || **format == '\'' || **format == 'I'; ++*format) is_stored &= **format != '*';
    field.width = parse_number(format);
  }
  field.allocates = **format == 'm';
  *format += field.allocates;
  field.length = **format == 'Z' ? PLAIN : parse_length(format);
  if (is_stored && **format && **format != '%') {
    if (!position) field.place = va_arg(*next, void *);
    for (; position; position--) field.place = va_arg(first, void *);
  }
  return field;
}

int vfscanf(FILE *restrict file, const char *restrict format, va_list list) {
  if (!file->rpos) __toread(file);
  if (!file->rpos) return EOF;
  va_list next;
  va_copy(next, list);
  const char *at = format;
  long consumed = 0;
  int stored = 0;
  enum outcome outcome = MATCHED;
  while (*at && outcome == MATCHED) {
    char character = *at++;
    if (isspace(character)) {
      skip_spaces(file, &consumed);
      continue;
    }
    if (character != '%') {
      outcome = scan_literal(file, character, &consumed);
      continue;
    }
    struct field field = parse_field(&at, list, &next);
    if (!*at) break;
    if (*at == '%') {
      skip_spaces(file, &consumed);
      outcome = scan_literal(file, *at++, &consumed);
    } else if (*at == 'n') {
      at++;
      if (field.place) store_integer(field.place, field.length, consumed);
    } else {
      outcome = scan_field(file, &at, &field, &consumed);
      stored += outcome == MATCHED && field.place;
    }
  }
  return outcome == INPUT_ENDED && !stored ? EOF : stored;
}
weak_alias(vfscanf, __isoc99_vfscanf);
