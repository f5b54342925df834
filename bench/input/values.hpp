// The values that flags, case files and sweep axes hold. Letter case and outer spaces don't matter.
// Each parser throws `UsageError` with the value and what it should be.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <restride/options.hpp>

#include "input/case.hpp"

namespace restride::bench {

/// Without outer spaces, the no-break ones of spreadsheets included.
std::string trimmed(std::string_view text);
std::string lower_case(std::string_view text);

/// The trimmed pieces between any of the `separators`, empty ones too.
std::vector<std::string> split(std::string_view text, std::string_view separators);

/// With a question mark for each control character.
std::string printable(std::string_view text);

/// The printable text in quotes, cut short, for a message.
std::string quoted_text(std::string_view text);

/// Zero or more, with an optional suffix Ki, Mi or Gi.
std::int64_t parse_count(std::string_view text);
/// As `parse_count`, from 1 to the largest `int`.
int parse_positive_int(std::string_view text);
double parse_real(std::string_view text);

/// Such as "64x32".
Extents parse_shape(std::string_view text);
/// Such as "0 2 1".
Extents parse_indices(std::string_view text);
/// Such as "64x32", or "64" for a square.
Tile parse_tile(std::string_view text);

Dtype parse_dtype(std::string_view text);
Memory parse_memory(std::string_view text);
Kernel parse_kernel(std::string_view text);
Access parse_access(std::string_view text);

}  // namespace restride::bench
