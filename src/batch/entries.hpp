// A batch's calls, each checked by itself.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "batch/parameters.hpp"
#include "core/problem.hpp"
#include "ops/arithmetic.hpp"

namespace restride::detail {

/// All that entries have in common which differ only in their addresses. A mesh has few kinds.
struct Kind {
  Problem problem;
  Scalars scalars;
};

struct Entry {
  static constexpr int nothing = -1;

  int kind = nothing;
  std::array<bool, max_operands> in_place{};  ///< Whether an input is the output itself.
  /// It was listed with two inputs, one of them its output. A factor of 0 doesn't change that.
  bool accumulates = false;
  Pointers data{};  ///< The call's, from which the problem's origins count.
  std::array<std::uint8_t, max_operands> moves{};  ///< As in a `Part`.
  std::array<int, max_operands> labels{};          ///< Their numbers.
};

/// What a plan holds on to.
struct Holdings {
  std::vector<std::shared_ptr<const void>> owners;
  std::vector<std::function<void(bool)>> watchers;
};

struct Entries {
  static constexpr int limit = 1 << 26;

  std::vector<Entry> list;
  std::vector<Kind> kinds;
  std::unordered_multimap<std::uint64_t, int> kinds_by_hash;
  /// The first entry that has an operand in each kind of memory, or -1.
  std::array<int, 4> first_in{-1, -1, -1, -1};
  Holdings holdings;
  Parameters parameters;
  std::unordered_map<std::string, int> labels{{"", 0}};

  [[nodiscard]] int first_with(Memory memory) const {
    return first_in.at(static_cast<std::size_t>(memory));
  }
};

}  // namespace restride::detail
