#include "input/suites.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "errors.hpp"
#include "input/case_file.hpp"
#include "input/generated.hpp"
#include "input/text.hpp"

namespace restride::bench {

Operation Suite::operation() const {
  if (name.starts_with("fill")) return Operation::fill;
  return name.starts_with("add") ? Operation::add : Operation::copy;
}

std::vector<Case> Suite::cases() const {
  return generate != nullptr ? generate() : parse_cases(operation(), csv, name);
}

const std::vector<Suite>& all_suites() {
  static const std::vector<Suite> suites{
#include "suites.inc"
      {"add-axpby", {}, axpby_fields},
      {"copy-scaled", {}, scaled_fields},
      {"copy-conjugated", {}, conjugated_fields},
      {"copy-flipped", {}, flipped_fields},
      {"copy-types", {}, converted_fields},
      {"copy-pairs", {}, other_type_pairs},
      {"copy-qubits", {}, qubit_permutations},
  };
  return suites;
}

std::vector<std::string> suite_names(Operation operation) {
  std::vector<std::string> names;
  for (const Suite& suite : all_suites()) {
    if (suite.operation() == operation) names.emplace_back(suite.name);
  }
  return names;
}

const Suite& find_suite(Operation operation, std::string_view name) {
  std::string wanted = lower_case(name);
  if (wanted.ends_with(".csv")) wanted.erase(wanted.rfind('.'));
  const std::string_view prefix = to_string(operation);
  if (!wanted.starts_with(prefix)) wanted = fmt::format("{}-{}", prefix, wanted);
  for (const Suite& suite : all_suites()) {
    if (suite.name == wanted) return suite;
  }
  throw UsageError(fmt::format("{} has no suite {}; it has {}", prefix, quoted_text(name),
                               fmt::join(suite_names(operation), ", ")));
}

}  // namespace restride::bench
