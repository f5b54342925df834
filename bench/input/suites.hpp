// The shipped case lists. They are compiled in, so that they work from any folder.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "input/case.hpp"

namespace restride::bench {

struct Suite {
  std::string_view name;                      ///< Starts with its operation, as in "copy-fields".
  std::string_view csv;                       ///< Empty if a rule makes the cases,
  std::vector<Case> (*generate)() = nullptr;  ///< which is this one.

  [[nodiscard]] Operation operation() const;
  [[nodiscard]] std::vector<Case> cases() const;
};

const std::vector<Suite>& all_suites();

std::vector<std::string> suite_names(Operation operation);

/// The name may leave out the operation and may end in ".csv". Throws `UsageError` if there is no
/// such suite.
const Suite& find_suite(Operation operation, std::string_view name);

}  // namespace restride::bench
