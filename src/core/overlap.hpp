// Decides exactly whether strided arrays share bytes, so that interleaved ones are accepted.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <restride/array.hpp>

#include "core/problem.hpp"

namespace restride::detail {

/// The question is NP-hard in general. Strides that no View has can exhaust the search.
enum class Overlap { no, yes, undecided };

/// An operand's elements as a set, counted upward from the lowest.
struct ElementSet {
  /// Takes a valid array that is not empty.
  ElementSet(const Array& array);
  /// The words of a problem's operand.
  ElementSet(const Problem& problem, int operand, const std::byte* first);

  /// True of every layout in which each axis steps over all the faster ones.
  [[nodiscard]] bool nested() const;

  struct Step {
    std::int64_t stride;  ///< In bytes.
    std::int64_t most;
  };

  std::uintptr_t lowest;
  std::int64_t element;
  std::int64_t last = 0;  ///< Bytes from the lowest element to the highest.
  int rank = 0;
  std::array<Step, max_axes> steps;

 private:
  void add_axis(std::int64_t extent, std::int64_t stride);
};

Overlap overlap(const ElementSet& a, const ElementSet& b);
Overlap self_overlap(const ElementSet& all);

/// The same bytes at the same indices.
bool identical(const Array& a, const Array& b);

}  // namespace restride::detail
