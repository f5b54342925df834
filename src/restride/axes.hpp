#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>

#include <restride/array.hpp>

namespace restride {

/// A list of axes or extents, from a braced list or any container of integers. It is checked where
/// it is used.
class Axes {
 public:
  /// Room for a list that is too long, so that the error can show it.
  static constexpr std::size_t capacity = std::size_t{2} * max_rank;

  Axes() = default;
  Axes(std::initializer_list<std::int64_t> axes) { assign(axes); }

  template <class Range>
  requires requires(const Range& range) { std::int64_t{0} + *std::begin(range); }
  Axes(const Range& axes) { assign(axes); }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::int64_t operator[](std::size_t i) const { return values_[i]; }

 private:
  template <class Range>
  void assign(const Range& axes) {
    for (const auto axis : axes) {
      static_assert(std::integral<decltype(axis)>, "restride: axes must be integers");
      if (size_ < capacity) values_[size_] = static_cast<std::int64_t>(axis);
      ++size_;
    }
  }

  std::array<std::int64_t, capacity> values_{};
  std::size_t size_ = 0;
};

}  // namespace restride
