// Reading result files.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "measure/row.hpp"

namespace restride::bench {

/// Raised only by a change that would mislead an older reader. Every older format still opens.
inline constexpr int result_format = 1;

inline constexpr std::size_t max_result_file_mib = 256;
/// Parsed, a value takes many times the room of its text. Commas and opening brackets count them.
inline constexpr std::ptrdiff_t max_result_values = 16'000'000;

/// A row of a result file.
struct StoredRow {
  std::string name;
  Timing timing;
  bool correct = true;
  std::string label = {};
};

struct StoredRun {
  std::map<std::string, std::string> facts;
  std::vector<StoredRow> rows;
};

/// Throws `UsageError` if the file is no result file, or is of a newer format.
StoredRun read_results(const std::string& path);

}  // namespace restride::bench
