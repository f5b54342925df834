// Finds the entries of a batch that meet in memory.
#pragma once

#include <cstdint>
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

/// Each n operands that lie among each other are allowed n max(12, log2 n)^3 steps of 2 ns,
/// enough for boxes in arrays. Throws if a batch needs over `spare_steps` more than that.
Meetings find_meetings(const Entries& entries, std::int64_t spare_steps = 1 << 25);

}  // namespace restride::detail
