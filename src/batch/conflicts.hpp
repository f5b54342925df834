// Finds the entries of a batch that meet in memory.
#pragma once

#include <optional>
#include <vector>

#include "batch/entries.hpp"
#include "core/overlap.hpp"

namespace restride::detail {

/// One entry writes bytes that an operand of another has.
struct Conflict {
  int writer;
  int other;
  int operand;
  Overlap verdict;
};

inline constexpr int no_group = -1;

struct Meetings {
  std::optional<Conflict> conflict;
  /// For each entry. Adds in place whose outputs may overlap have one group, and must keep their
  /// order.
  std::vector<int> groups;
};

/// For boxes in arrays it takes about n log n steps, however the arrays are laid out.
Meetings find_meetings(const Entries& entries);

}  // namespace restride::detail
