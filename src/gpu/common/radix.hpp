// Turns a flat index into offsets without dividing. Kernels take these by value, so they hold plain
// arrays: device code can't call `std::array`'s members.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <type_traits>

#include "core/integers.hpp"

namespace restride::detail {

/// Divides numbers below 2^31 by multiplying (Granlund and Montgomery's method).
class Divisor {
 public:
  Divisor() = default;
  explicit Divisor(std::int64_t value)
      : value_(static_cast<int>(value)),
        shift_(31 + static_cast<int>(std::bit_width(static_cast<std::uint32_t>(value - 1)))) {
    multiplier_ = static_cast<std::uint32_t>((std::int64_t{1} << shift_) / value + 1);
  }

  [[nodiscard]] RESTRIDE_FUNCTION int value() const { return value_; }

  [[nodiscard]] RESTRIDE_FUNCTION int divide(int n) const {
    return static_cast<int>(std::uint64_t{static_cast<std::uint32_t>(n)} * multiplier_ >> shift_);
  }

  /// Returns the remainder and leaves the quotient in `n`.
  RESTRIDE_FUNCTION int take(int& n) const {
    const int quotient = divide(n);
    const int remainder = n - quotient * value_;
    n = quotient;
    return remainder;
  }

 private:
  int value_ = 1;
  std::uint32_t multiplier_ = 1;
  int shift_ = 0;
};

template <class Int, int N>
struct Offsets {
  Int of[N] = {};
};

template <class Int, int N>
struct RadixDigit {
  Divisor base;
  std::make_unsigned_t<Int> jump[N];
};

/// A mixed-radix number, fastest digit first. Each digit has `N` weights: its strides.
///
/// A digit keeps what a carry into it adds: its weight, less a whole round of the digit before.
/// The sums then need only quotients, and no remainders. They may wrap around on the way.
template <class Int, int N, int Capacity>
struct Radix {
  using Digit = RadixDigit<Int, N>;
  using Sum = std::make_unsigned_t<Int>;
  static constexpr int usual_digits = 5;
  template <int Digits>
  static constexpr int within_capacity = std::min(Digits, Capacity);

  int size = 0;
  Digit digits[Capacity];

  /// The same number in a smaller argument, with its first weights. Its digits and sums must fit.
  template <class Smaller>
  [[nodiscard]] Smaller shrunk() const {
    Smaller result{size, {}};
    for (int d = 0; d < size; ++d) {
      auto& [base, jump] = result.digits[d];
      base = digits[d].base;
      std::copy_n(digits[d].jump, std::size(jump), jump);
    }
    return result;
  }

  void push(std::int64_t extent, std::initializer_list<std::int64_t> weights) {
    if (extent == 1) return;
    digits[size].base = Divisor(extent);
    for (int k = 0; k < N; ++k) {
      Sum round = 0;
      for (int d = 0; d < size; ++d) round = (round + digits[d].jump[k]) * digits[d].base.value();
      digits[size].jump[k] = static_cast<Sum>(weights.begin()[k]) - round;
    }
    ++size;
  }

  /// The weighted sums of each index's digits. The last digit takes whatever is left. A GPU reads
  /// a kernel's arguments sooner at places that are known, so the first digits are unrolled.
  template <int Unrolled = usual_digits, int Count>
  RESTRIDE_FUNCTION void decode(int (&indices)[Count], Offsets<Int, N> (&sums)[Count]) const {
    const auto add_digit = [&](int d) {
      RESTRIDE_UNROLL
      for (int i = 0; i < Count; ++i) {
        if (d > 0) indices[i] = digits[d - 1].base.divide(indices[i]);
        const Sum carries = static_cast<std::uint32_t>(indices[i]);
        RESTRIDE_UNROLL
        for (int k = 0; k < N; ++k) {
          Int& sum = sums[i].of[k];
          sum = static_cast<Int>(static_cast<Sum>(sum) + carries * digits[d].jump[k]);
        }
      }
    };
    constexpr int unrolled = within_capacity<Unrolled>;
    RESTRIDE_UNROLL
    for (int d = 0; d < unrolled; ++d) {
      if (d >= size) return;
      add_digit(d);
    }
    RESTRIDE_NO_UNROLL
    for (int d = unrolled; d < size; ++d) add_digit(d);
  }

  template <int Unrolled = usual_digits>
  [[nodiscard]] RESTRIDE_FUNCTION Offsets<Int, N> decode(int index) const {
    int indices[1] = {index};
    Offsets<Int, N> sums[1];
    decode<Unrolled>(indices, sums);
    return sums[0];
  }
};

}  // namespace restride::detail
