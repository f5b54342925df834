// One call's operands in memory, with the result that a plain loop gives.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <iosfwd>
#include <optional>
#include <vector>

#include <restride/array.hpp>

#include "support/allocation.hpp"
#include "support/layout.hpp"
#include "support/space.hpp"

namespace restride::test {

/// A copy, a permute (with axes), a conversion (with two types) or an add (with an addend).
struct Case {
  Layout dst;
  Layout src;
  std::optional<Layout> addend = {};
  std::optional<Order> axes = {};
  /// Whether an input lies in the destination's allocation rather than in one of its own.
  bool src_with_dst = false;
  bool addend_with_dst = false;
  /// If any are given, the bits of the inputs' numbers, repeated to fill their allocations.
  std::vector<std::uint64_t> src_values = {};
  std::vector<std::uint64_t> addend_values = {};
  Verb verb = Verb::add;  ///< With an addend.
};

std::ostream& operator<<(std::ostream& out, const Case& spec);

/// Each input ends where its allocation does. Guard bytes surround the destination.
class Trial {
 public:
  Trial(const Case& spec, Memory memory) : Trial(spec, memory, memory) {}
  Trial(const Case& spec, Memory dst_memory, Memory src_memory);

  [[nodiscard]] const Case& spec() const { return spec_; }
  [[nodiscard]] const Call& call() const { return call_; }

  /// Each looks at every byte of the destination's allocation, then restores it for another run.
  /// In a sum or a conversion, any NaN stands for any other.
  testing::AssertionResult holds_result() { return holds(expected_); }
  testing::AssertionResult is_untouched() { return holds(initial_); }

 private:
  using Bytes = std::vector<std::byte>;

  Array place(const Layout& layout, Memory memory, const Bytes& bytes);
  testing::AssertionResult holds(const Bytes& wanted);

  Case spec_;
  std::deque<Allocation> allocations_;  ///< The destination's comes first.
  Bytes initial_;
  Bytes expected_;
  Bytes actual_;
  Call call_;
};

}  // namespace restride::test
