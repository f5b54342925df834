// Files, and CSV text as in RFC 4180.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace restride::bench {

/// Throws `UsageError` if the file can't be read or is longer than `max_mib`.
std::string read_file(const std::string& path, std::size_t max_mib);

struct Record {
  int line = 0;  ///< Where it starts, counted from 1.
  std::vector<std::string> cells;
};

/// The records that have something in them, with their cells trimmed.
std::vector<Record> parse_csv(std::string_view text, char separator);

/// One line, with quotes only around the cells that need them.
std::string csv_line(const std::vector<std::string>& cells);

}  // namespace restride::bench
