// CSV text as in RFC 4180.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace restride::bench {

struct Record {
  int line = 0;  ///< Where it starts, counted from 1.
  std::vector<std::string> cells;
};

/// The records that have something in them, with their cells trimmed.
std::vector<Record> parse_csv(std::string_view text, char separator);

/// With an apostrophe before a cell that a spreadsheet would take for a formula, so that it is
/// text.
std::string as_text(const std::string& cell);

/// The inverse of `as_text`.
std::string from_text(const std::string& cell);

/// One line, with quotes only around the cells that need them.
std::string csv_line(const std::vector<std::string>& cells);

}  // namespace restride::bench
