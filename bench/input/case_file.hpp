// Lists of cases as CSV, as typed or as a spreadsheet saves them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "input/case.hpp"

namespace restride::bench {

inline constexpr std::size_t max_case_file_mib = 1;

/// `origin` names the text in messages. Throws `UsageError` with the line at fault.
std::vector<Case> parse_cases(Operation operation, std::string_view text, std::string_view origin);

std::string format_cases(Operation operation, const std::vector<Case>& cases);

}  // namespace restride::bench
