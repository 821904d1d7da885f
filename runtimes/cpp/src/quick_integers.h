// Short ways to read and write a decimal integer in the C locale. The library's own makes a virtual
// call or two for each character, and calls cost several times as much here as natively. Each way
// is charged about what the usual one costs there.
#pragma once

namespace __fuelrun {
extern void *__classic_locale __asm__("_ZNSt6locale10_S_classicE");
extern char __synchronised_cin[] __asm__("_ZN14__gnu_internal12buf_cin_syncE");
extern char __unsynchronised_cout[] __asm__("_ZN14__gnu_internal8buf_coutE");

// The start of musl's FILE.
struct __attribute__((__may_alias__)) __file { unsigned __flags; const char *__next, *__end; };
extern __file *const __stdin __asm__("stdin");

// These instructions compile to nothing, and cost about 4 ns.
#define _FUELRUN_CHARGE() __asm__ volatile("ref.null_func\nref.is_null\nref.null_func\nref.is_null\ndrop\ndrop")

template <typename _Ios> inline bool __is_plain(_Ios &__io) {
  return (__io.flags() & (_Ios::basefield | _Ios::showpos)) == _Ios::dec && *(void *const *)&__io._M_getloc() == __classic_locale;
}

// Returns the length of a number that fits, and ends before the text does; or else 0.
template <typename _Value> inline long __parse(const char *__start, const char *__end, _Value &__value) {
  if (__end - __start < 20) return 0;
  const char *__first = __start + (*__start == '-'), *__at = __first;
  long long __number = 0;
  for (; __at < __first + 18 && (unsigned char)(*__at - '0') < 10; __at++) __number = __number * 10 + (*__at - '0');
  if (__first != __start) __number = -__number;
  if (__at == __first || (unsigned char)(*__at - '0') < 10 || (_Value)__number != __number || (__number < 0 && _Value(-1) > 0)) return 0;
  __value = __number;
  return __at - __start;
}

// Opens a stream buffer's protected pointers.
struct __attribute__((__may_alias__)) __buffer { void *__table; char *__in_start, *__in_next, *__in_end, *__out_start, *__out_next, *__out_end; };

template <typename _Buffer, typename _Value> inline bool __read(_Buffer *__source, _Value &__value) {
  if ((char *)__source != __synchronised_cin) {
    __buffer *__open = (__buffer *)__source;
    long __length = __parse(__open->__in_next, __open->__in_end, __value);
    for (long __i = 0; __i < __length; __i += 2) _FUELRUN_CHARGE();
    return __open->__in_next += __length, __length;
  }
  long __length = __parse(__stdin->__next, __stdin->__end, __value);
  if (!__length) return false;
  for (long __i = 0; __i < __length; __i++) { _FUELRUN_CHARGE(); _FUELRUN_CHARGE(); _FUELRUN_CHARGE(); _FUELRUN_CHARGE(); }
  // The buffer takes the last digit itself, so that it can put it back.
  __stdin->__next += __length - 1;
  return __source->sbumpc(), true;
}

// The whole of `>>`, where the number is in the buffer and no tied stream has anything to flush.
template <typename _Stream, typename _Value> inline bool __extract_integer(_Stream &__in, _Value &__value) {
  if (sizeof(typename _Stream::char_type) != 1 || __in.rdstate() || !(__in.flags() & _Stream::skipws) || !__is_plain(__in)) return false;
  __buffer *__open = (__buffer *)__in.rdbuf(), *__tied = __in.tie() ? (__buffer *)__in.tie()->rdbuf() : 0;
  if (__tied && ((char *)__tied != __unsynchronised_cout || __tied->__out_next != __tied->__out_start)) return false;
  char *__start = __open->__in_next;
  while (__start != __open->__in_end && (*__start == ' ' || *__start == '\n')) __start++;
  long __length = __parse(__start, __open->__in_end, __value);
  if (!__length) return false;
  for (long __i = -4; __i < __length; __i += 2) _FUELRUN_CHARGE();
  return __open->__in_next = __start + __length, true;
}

template <typename _Stream, typename _Value> inline bool __extract(_Stream &, _Value &) { return false; }
template <typename _Stream> inline bool __extract(_Stream &__in, int &__value) { return __extract_integer(__in, __value); }
template <typename _Stream> inline bool __extract(_Stream &__in, long &__value) { return __extract_integer(__in, __value); }
template <typename _Stream> inline bool __extract(_Stream &__in, long long &__value) { return __extract_integer(__in, __value); }

// Returns whether all of it was written.
template <typename _Buffer, typename _Value> inline bool __write(_Buffer *__sink, _Value __value) {
  char __text[24], *__end = __text + 24, *__start = __end;
  unsigned long long __size = __value < 0 ? -(unsigned long long)__value : __value;
  do *--__start = '0' + __size % 10; while (__size /= 10);
  if (__value < 0) *--__start = '-';
  _FUELRUN_CHARGE(); _FUELRUN_CHARGE(); _FUELRUN_CHARGE();
  __buffer *__open = (__buffer *)__sink;
  if (__open->__out_end - __open->__out_next < 24) return __sink->sputn((typename _Buffer::char_type *)__start, __end - __start) == __end - __start;
  char *__to = __open->__out_next;
  while (__start != __end) *__to++ = *__start++;
  return __open->__out_next = __to, true;
}
}  // namespace __fuelrun
