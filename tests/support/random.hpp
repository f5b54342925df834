#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>

#include "support/settings.hpp"

namespace restride::test {

/// Draws without the standard distributions, whose results differ between standard libraries.
class Random {
 public:
  explicit Random(std::uint64_t stream) : engine_(stream + (seed() << 32U)) {}

  std::uint64_t bits() { return engine_(); }

  /// Both ends included.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(bits() % static_cast<std::uint64_t>(high - low + 1));
  }
  int below(std::size_t count) { return static_cast<int>(bits() % count); }
  bool one_in(int count) { return below(count) == 0; }

  template <class Range>
  auto pick(const Range& range) {
    return std::data(range)[below(std::size(range))];
  }
  template <class T>
  T pick(std::initializer_list<T> list) {
    return std::data(list)[below(list.size())];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace restride::test
