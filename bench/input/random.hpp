// Seeded choices. The standard library's distributions differ between vendors, and a seed must give
// the same cases on every machine.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "input/case.hpp"

namespace restride::bench {

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::int64_t below(std::int64_t count);
  /// Above 0, and at most 1.
  double uniform();
  double normal();

 private:
  std::mt19937_64 engine_;
};

/// Copies of about 256 MB between two different orders: ranks 2 to 8, 1- to 16-byte elements.
std::vector<Case> random_copies(int count, std::uint64_t seed);

/// A shuffle of the axes.
Extents random_order(Random& random, int rank);

/// Copies or adds that write 0.25 to 256 MB, of ranks 1 to 6. Each operand is dense, stepped,
/// cropped, a slice of channels or flipped, or, if it is an input, broadcast or overlapping
/// windows.
std::vector<Case> random_strided(Operation operation, int count, std::uint64_t seed);

}  // namespace restride::bench
