// What happens to an exception that nothing catches. libstdc++'s own handler would link the whole
// demangler into every program; the names of thrown types are simple enough to read here.
#include <cstdio>
#include <cstring>
#include <cxxabi.h>
#include <exception>
#include <new>
#include <typeinfo>
extern "C" {
#include "host.h"
}

namespace {
void report(const char *text) { std::fputs(text, stderr); }

void report_type(const char *name) {
  static const char *const builtins[][2] = {{"i", "int"}, {"l", "long"}, {"x", "long long"}, {"PKc", "char const*"}};
  for (auto [mangled, plain] : builtins)
    if (!std::strcmp(name, mangled)) return report(plain);
  const char *separator = "";
  if (*name == 'N') name++;
  if (!std::strncmp(name, "St", 2)) report("std"), separator = "::", name += 2;
  while (*name >= '1' && *name <= '9') {
    size_t length = 0;
    while (*name >= '0' && *name <= '9') length = length * 10 + (*name++ - '0');
    report(separator);
    std::fwrite(name, 1, length, stderr);
    separator = "::", name += length;
  }
  if (!*separator) report(name);
}
}

void __gnu_cxx::__verbose_terminate_handler() {
  std::type_info *type = abi::__cxa_current_exception_type();
  if (!type) {
    report("terminate called without an active exception\n");
    __fuelrun_fail(FAILURE_ABORT);
  }
  report("terminate called after throwing an instance of '");
  report_type(type->name());
  report("'\n");
  failure cause = FAILURE_EXCEPTION;
  try {
    throw;
  } catch (const std::exception &exception) {
    report("  what():  "), report(exception.what()), report("\n");
    if (*type == typeid(std::bad_alloc)) cause = FAILURE_MEMORY;
  } catch (...) {
  }
  __fuelrun_fail(cause);
}

extern "C" int __fuelrun_catch_all(int (*body)()) {
  try {
    return body();
  } catch (...) {
    std::terminate();
  }
}
