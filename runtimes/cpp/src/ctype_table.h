// The "C" locale's character classes. Without a table, streams ask libc about every character.
struct ClassicTable {
  std::ctype_base::mask masks[256] = {};

  constexpr ClassicTable() {
    using base = std::ctype_base;
    for (int c = 0; c < 128; c++) {
      bool upper = c >= 'A' && c <= 'Z', lower = c >= 'a' && c <= 'z', digit = c >= '0' && c <= '9';
      bool print = c >= ' ' && c < 127, letter = upper || lower;
      masks[c] = upper * base::upper | lower * base::lower | letter * base::alpha | digit * base::digit |
                 (digit || (letter && (c | 32) <= 'f')) * base::xdigit | (print ? +base::print : +base::cntrl) |
                 (c == ' ' || (c >= '\t' && c <= '\r')) * base::space | (c == ' ' || c == '\t') * base::blank |
                 (print && c != ' ' && !letter && !digit) * base::punct;
    }
  }
};
static constexpr ClassicTable classic;
