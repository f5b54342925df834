// Reading result files.
#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "measure/row.hpp"
#include "results/context.hpp"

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
  std::int64_t bytes = 0;  ///< Read and written.
  std::int64_t elements = 0;
  int rank = 0;
  bool link = false;
  bool disturbed = false;
  std::string error = {};
};

struct StoredRun {
  Facts facts;
  std::vector<StoredRow> rows;
};

/// Hands a file's JSON to `take`. Whatever goes wrong in either is thrown as a `UsageError`, which
/// says that the file is not `what`.
void read_json(const std::string& path, const char* what,
               const std::function<void(const nlohmann::json&)>& take);

StoredRun run_in(const nlohmann::json& file);

/// As far as the file tells. Throws `UsageError` if it doesn't name each rank's host.
std::vector<Identity> ranks_of(const StoredRun& run);

/// Throws `UsageError` if the file is no result file, or is of a newer format.
StoredRun read_results(const std::string& path);

}  // namespace restride::bench
