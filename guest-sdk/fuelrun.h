// The fuelrun guest SDK for C++. `#include <fuelrun.h>` needs no set-up; README.md describes it.
#pragma once
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace fuelrun {
namespace host {
#ifdef __wasm__
__attribute__((import_module("fuelrun"), import_name("draw"))) uint64_t draw(uint64_t most, uint64_t drawn);
__attribute__((import_module("fuelrun"), import_name("region"))) void region(int inside);
#else
inline uint64_t draw(uint64_t, uint64_t drawn) { return drawn; }
inline void region(int) {}
#endif
}

// A checker's or a validator's verdicts, as testlib's exit codes.
[[noreturn]] inline void end_with(int status, const std::string &message) {
  std::fprintf(stderr, "%s\n", message.c_str());
  std::exit(status);
}
[[noreturn]] inline void accept() { std::exit(0); }
[[noreturn]] inline void reject(const std::string &message) { end_with(1, message); }
[[noreturn]] inline void fail(const std::string &message) { end_with(3, message); }

// White-space separated tokens. A missing or malformed one ends the program with `status`.
class Tokens {
  std::FILE *file;
  int status;

  int skip_space() {
    int symbol;
    while ((symbol = getc_unlocked(file)) != EOF && symbol <= ' ') {}
    return symbol;
  }

public:
  explicit Tokens(std::FILE *file = stdin, int status = 3) : file(file), status(status) {
    if (!file) fail("cannot open a file");
  }

  bool at_end() { return std::ungetc(skip_space(), file) == EOF; }

  std::string word() {
    std::string token;
    for (int symbol = skip_space(); symbol > ' '; symbol = getc_unlocked(file)) token += char(symbol);
    if (token.empty()) end_with(status, "a token is missing");
    return token;
  }

  long long integer(long long low = INT64_MIN, long long high = INT64_MAX) {
    int symbol = skip_space(), digits = 0;
    int sign = symbol == '-' ? (symbol = getc_unlocked(file), -1) : 1;
    long long value = 0;
    bool fits = true;
    for (; symbol >= '0' && symbol <= '9'; symbol = getc_unlocked(file), digits++)
      fits &= !__builtin_mul_overflow(value, 10, &value) && !__builtin_add_overflow(value, sign * (symbol - '0'), &value);
    if (!digits || symbol > ' ' || !fits) end_with(status, "expected an integer");
    if (value < low || value > high) end_with(status, std::to_string(value) + " is out of range");
    return value;
  }

  double real() {
    std::string token = word();
    char *end;
    double value = std::strtod(token.c_str(), &end);
    if (*end || value - value != 0) end_with(status, "expected a number");
    return value;
  }
};

// A checker's three files. What is wrong with the output rejects it; with the others, the judge is at fault.
struct Checker {
  Tokens input, output, answer;
  Checker(int count, char **arguments)
      : input(count > 3 ? std::fopen(arguments[1], "r") : nullptr), output(std::fopen(arguments[2], "r"), 1),
        answer(std::fopen(arguments[3], "r")) {}
};

// Random draws that `fuelrun stress` can shrink. A seed gives the same ones in every language.
class Random {
  uint64_t state;

public:
  using Edges = std::vector<std::pair<int, int>>;

  explicit Random(uint64_t seed) : state(seed) {}
  // Seeded by the last argument, which is the seed under both default templates.
  Random(int count, char **arguments) : state(count > 1 ? std::strtoull(arguments[count - 1], nullptr, 10) : 0) {}

  // From `low` to `high`, both included. It shrinks towards `low`.
  long long integer(long long low, long long high) {
    // SplitMix64.
    uint64_t bits = state += 0x9e3779b97f4a7c15, most = uint64_t(high) - low;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return low + host::draw(most, (bits ^ bits >> 31) * (most + __uint128_t(1)) >> 64);
  }

  std::vector<long long> array(size_t size, long long low, long long high) {
    std::vector<long long> values(size);
    for (auto &value : values) value = integer(low, high);
    return values;
  }

  std::string string(size_t size, const std::string &alphabet) {
    std::string text(size, 0);
    for (auto &symbol : text) symbol = alphabet[integer(0, alphabet.size() - 1)];
    return text;
  }

  // Of 1 to `size`. It shrinks towards their own order.
  std::vector<int> permutation(int size) {
    std::vector<int> values(size);
    std::iota(values.begin(), values.end(), 1);
    for (int index = 1; index < size; index++) std::swap(values[index], values[index - integer(0, index)]);
    return values;
  }

  // The edges of a tree on the vertices 1 to `size`.
  Edges tree(int size) {
    Edges edges;
    for (int vertex = 2; vertex <= size; vertex++) edges.emplace_back(integer(1, vertex - 1), vertex);
    return edges;
  }

  // `count` different edges, or all that there are, with no loops.
  Edges graph(int size, long long count) {
    std::set<std::pair<int, int>> seen;
    Edges edges;
    while (static_cast<long long>(edges.size()) < std::min(count, size * (size - 1LL) / 2)) {
      int to = integer(2, size), from = integer(1, to - 1);
      // The next free pair, not another draw: a shrunk draw would repeat for ever.
      while (!seen.emplace(from, to).second)
        if (++from == to) from = 1, to = to == size ? 2 : to + 1;
      edges.emplace_back(from, to);
    }
    return edges;
  }
};

// While one of these lives, `fuelrun estimate` measures. The rest of the run does not count.
struct Measured {
  Measured() { host::region(1); }
  Measured(const Measured &) = delete;
  ~Measured() { host::region(0); }
};

// Keeps the optimiser from moving the work that makes `value` out of a measured region.
template <class Value> void keep(const Value &value) { __asm__ volatile("" : : "r"(&value) : "memory"); }
}
