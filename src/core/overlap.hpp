// Decides exactly whether strided arrays share bytes, so that interleaved ones are accepted.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include <restride/array.hpp>

#include "core/integers.hpp"
#include "core/problem.hpp"

namespace restride::detail {

/// The question is NP-hard in general. Strides that no View has can exhaust the search.
enum class Overlap { no, yes, undecided };

/// An operand's elements as a set, counted upward from the lowest.
struct ElementSet {
  struct Step {
    std::int64_t stride;  ///< In bytes.
    std::int64_t most;
  };

  ElementSet(std::uintptr_t lowest, std::int64_t element, std::span<const Step> steps);
  /// Takes a valid array that is not empty.
  ElementSet(const Array& array);
  /// The words of a problem's operand.
  ElementSet(const Problem& problem, int operand, const std::byte* first);

  /// True of every layout in which each axis steps over all the faster ones.
  [[nodiscard]] bool nested() const;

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

/// Remembers a few distances at which two operands that interleave proved to share nothing, such as
/// two faces of one grid. It has 0 from the start. Any number of threads may use it at once.
class ClearedDistances {
 public:
  ClearedDistances() = default;
  ClearedDistances(const ClearedDistances& /*other*/) noexcept {}
  ClearedDistances& operator=(const ClearedDistances&) = delete;

  [[nodiscard]] bool has(std::int64_t distance) const {
    return distance == 0 || slot(distance).load(std::memory_order_relaxed) == distance;
  }
  void add(std::int64_t distance) const {
    slot(distance).store(distance, std::memory_order_relaxed);
  }

 private:
  [[nodiscard]] std::atomic<std::int64_t>& slot(std::int64_t distance) const {
    return slots_[mixed(distance, 0) >> 60U];
  }

  mutable std::array<std::atomic<std::int64_t>, 16> slots_{};
};

/// The same bytes at the same indices.
bool identical(const Array& a, const Array& b);

}  // namespace restride::detail
