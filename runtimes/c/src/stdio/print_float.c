/* printf's conversions of floating point. Digits are exact, and are rounded half to even. */
#include <bits/x87.h>
#include <math.h>
#include "format.h"

enum { BILLION = 1000000000, LIMB_BITS = 32 };

/* A finite number's size is significand * 2^exponent. */
struct binary { uint64_t significand; int exponent; };

/* A number's size is 0.DIGITS * 10^point. The first digit is not 0, and zeros follow the last. */
struct decimal { char *digits; long count, point; };

static void write_nine_digits(char *start, uint32_t number) {
  for (int i = 9; i--; number /= 10) start[i] = '0' + number % 10;
}

/* Sets three limbs, the least significant first, to a number shifted left by less than a limb. */
static void spread(uint32_t *limbs, uint64_t number, int shift) {
  limbs[0] = number << shift;
  limbs[1] = number << shift >> LIMB_BITS;
  limbs[2] = number >> LIMB_BITS << shift >> LIMB_BITS;
}

/* Writes the digits before the point backwards from `end`, and returns the first. */
static char *write_whole_part(char *end, struct binary number) {
  if (number.exponent <= 0) {
    uint64_t whole = number.exponent > -64 ? number.significand >> -number.exponent : 0;
    for (; whole; whole /= 10) *--end = '0' + whole % 10;
    return end;
  }
  int count = number.exponent / LIMB_BITS + 3;
  uint32_t limbs[count];
  memset(limbs, 0, sizeof limbs);
  spread(limbs + count - 3, number.significand, number.exponent % LIMB_BITS);
  while (count) {
    uint64_t rest = 0;
    for (int i = count; i--; rest %= BILLION) {
      rest = rest << LIMB_BITS | limbs[i];
      limbs[i] = rest / BILLION;
    }
    write_nine_digits(end -= 9, rest);
    while (count && !limbs[count - 1]) count--;
  }
  while (*end == '0') end++;
  return end;
}

/* How many digits survive rounding to a number of decimals, or of significant digits. */
static long kept_digits(const struct decimal *decimal, long wanted, bool counts_decimals) {
  return counts_decimals ? decimal->point + wanted : wanted;
}

/* Appends digits from after the point until one more is known than will be kept. A last 1 stands for any rest. */
static void append_fraction(struct decimal *decimal, struct binary number, long wanted, bool counts_decimals) {
  int bits = -number.exponent, count = (bits + LIMB_BITS - 1) / LIMB_BITS, lowest = 0;
  uint32_t limbs[count + 3];
  memset(limbs, 0, sizeof limbs);
  spread(limbs, number.significand, count * LIMB_BITS - bits);
  for (;;) {
    while (lowest < count && !limbs[lowest]) lowest++;
    if (lowest == count) return;
    if (decimal->count > kept_digits(decimal, wanted, counts_decimals)) break;
    uint64_t carry = 0;
    for (int i = lowest; i < count; i++, carry >>= LIMB_BITS) limbs[i] = carry += (uint64_t)limbs[i] * BILLION;
    char nine[9];
    write_nine_digits(nine, carry);
    for (int i = 0; i < 9; i++) {
      if (decimal->count || nine[i] != '0') decimal->digits[decimal->count++] = nine[i];
      else decimal->point--;
    }
  }
  decimal->digits[decimal->count++] = '1';
}

static void drop_last_zeros(struct decimal *decimal) {
  while (decimal->count && decimal->digits[decimal->count - 1] == '0') decimal->count--;
}

static void round_to(struct decimal *decimal, long kept) {
  char *digits = decimal->digits;
  drop_last_zeros(decimal);
  if (kept >= decimal->count) return;
  bool is_tie = kept >= 0 && digits[kept] == '5' && kept + 1 == decimal->count;
  bool goes_up = is_tie ? kept > 0 && (digits[kept - 1] - '0') % 2 : kept >= 0 && digits[kept] >= '5';
  decimal->count = kept > 0 ? kept : 0;
  if (!goes_up) {
    drop_last_zeros(decimal);
    return;
  }
  while (decimal->count && digits[decimal->count - 1] == '9') decimal->count--;
  if (decimal->count) digits[decimal->count - 1]++;
  else *decimal = (struct decimal){memcpy(digits, "1", 1), 1, decimal->point + 1};
}

/* Puts `count` digits from the one at `index`, where any of them may be a zero outside those stored. */
static void put_digits(struct output *output, const struct decimal *decimal, long index, long count) {
  long end = index + count, first = index > 0 ? index : 0, last = end < decimal->count ? end : decimal->count;
  if (first >= last) {
    __put_repeated(output, '0', count);
    return;
  }
  __put_repeated(output, '0', first - index);
  put(output, decimal->digits + first, last - first);
  __put_repeated(output, '0', end - last);
}

/* Writes something like "e+05" backwards from `end`, and returns its start. */
static char *write_exponent(char *end, char letter, long exponent, int least_digits) {
  for (long rest = __builtin_labs(exponent); rest || least_digits > 0; rest /= 10, least_digits--) *--end = '0' + rest % 10;
  *--end = exponent < 0 ? '-' : '+';
  *--end = letter;
  return end;
}

/* Prints the digits before `point`, or a 0 if there are none, then `decimals` more, and the suffix. */
static void print_digits(struct output *output, const struct directive *directive, const char *prefix,
                         const struct decimal *decimal, long point, long decimals, const char *suffix) {
  long whole = point > 0 ? point : 1, suffix_size = *suffix ? strlen(suffix) : 0;
  bool has_point = decimals || directive->is_alternative;
  long spaces = __start_field(output, directive, prefix, whole + has_point + decimals + suffix_size);
  put_digits(output, decimal, point > 0 ? 0 : -1, whole);
  put(output, ".", has_point);
  put_digits(output, decimal, point, decimals);
  put(output, suffix, suffix_size);
  __put_repeated(output, ' ', spaces);
}

static void print_decimal(struct output *output, const struct directive *directive, const char *sign, struct binary number) {
  char style = tolower(directive->conversion), suffix[8] = "";
  long precision = directive->precision < 0 ? 6 : directive->precision;
  if (style == 'g' && !precision) precision = 1;
  long wanted = style == 'e' ? precision + 1 : precision;

  /* A bit before the point gives less than a third of a digit, and one after it gives one digit. */
  long whole_room = (number.exponent > 0 ? number.exponent / 3 : 0) + 40;
  char room[whole_room + (number.exponent < 0 ? -number.exponent : 0) + 10];
  struct decimal decimal = {room, 0, 1};
  if (number.significand) {
    decimal.digits = write_whole_part(room + whole_room, number);
    decimal.point = decimal.count = room + whole_room - decimal.digits;
    if (number.exponent < 0) append_fraction(&decimal, number, wanted, style == 'f');
    round_to(&decimal, kept_digits(&decimal, wanted, style == 'f'));
  }

  long power = decimal.point - 1;
  bool is_scientific = style == 'e' || (style == 'g' && (power < -4 || power >= precision));
  long point = is_scientific ? 1 : decimal.point, decimals = precision;
  if (style == 'g') {
    long shown = directive->is_alternative ? precision : decimal.count;
    decimals = shown > point ? shown - point : 0;
  }
  char *suffix_start = suffix + sizeof suffix - 1;
  if (is_scientific) suffix_start = write_exponent(suffix_start, isupper(directive->conversion) ? 'E' : 'e', power, 2);
  print_digits(output, directive, sign, &decimal, point, decimals, suffix_start);
}

/* glibc shows the significand as it is stored, with `decimals` hexadecimal digits after the point. */
static void print_hexadecimal(struct output *output, const struct directive *directive, const char *sign,
                              struct binary number, int decimals) {
  bool is_upper = directive->conversion == 'A';
  uint64_t significand = number.significand;
  int power = significand ? number.exponent + 4 * decimals : 0;
  if (directive->precision >= 0 && directive->precision < decimals) {
    int dropped = 4 * (decimals - directive->precision);
    uint64_t rest = significand << (64 - dropped);
    significand >>= dropped;
    significand += (rest | (significand & 1)) > (uint64_t)1 << 63;
    decimals = directive->precision;
    if (significand >> 4 * decimals > 15) {
      significand >>= 4;
      power += 4;
    }
  }
  char digits[16], suffix[10] = "", prefix[4] = "";
  for (int i = decimals; i >= 0; i--, significand >>= 4) digits[i] = (is_upper ? "0123456789ABCDEF" : "0123456789abcdef")[significand & 15];
  while (decimals && digits[decimals] == '0') decimals--;
  strcat(strcpy(prefix, sign), is_upper ? "0X" : "0x");
  print_digits(output, directive, prefix, &(struct decimal){digits, decimals + 1, 1}, 1,
               directive->precision < 0 ? decimals : directive->precision,
               write_exponent(suffix + sizeof suffix - 1, is_upper ? 'P' : 'p', power, 1));
}

static void print_special(struct output *output, struct directive *directive, const char *sign, bool is_nan) {
  directive->pads_with_zeros = false;
  long spaces = __start_field(output, directive, sign, 3);
  if (isupper(directive->conversion)) put(output, is_nan ? "NAN" : "INF", 3);
  else put(output, is_nan ? "nan" : "inf", 3);
  __put_repeated(output, ' ', spaces);
}

/* For a format whose significand has `fraction_bits` after its leading bit, and that adds `bias` to its exponent. */
static void print_number(struct output *output, struct directive *directive, bool is_negative, uint64_t fraction,
                         int stored_exponent, int fraction_bits, int bias) {
  const char *sign = sign_of(directive, is_negative);
  struct binary number = {fraction | (uint64_t)(stored_exponent != 0) << fraction_bits, (stored_exponent ?: 1) - bias - fraction_bits};
  if (stored_exponent == 2 * bias + 1) print_special(output, directive, sign, fraction != 0);
  else if (directive->conversion == 'a' || directive->conversion == 'A') print_hexadecimal(output, directive, sign, number, fraction_bits / 4);
  else print_decimal(output, directive, sign, number.significand ? number : (struct binary){0, 0});
}

void __print_double(struct output *output, struct directive *directive, double value) {
  uint64_t bits = __builtin_bit_cast(uint64_t, value);
  print_number(output, directive, bits >> 63, bits << 12 >> 12, bits << 1 >> 53, 52, 1023);
}

void __print_long_double(struct output *output, struct directive *directive, long double value) {
  struct __x87 parts = __x87_parts(value);
  print_number(output, directive, parts.__sign_and_exponent < 0, parts.__significand << 1 >> 1, parts.__sign_and_exponent & 0x7fff, 63, 16383);
}
