// From a call to its operation.
#pragma once

#include <cmath>
#include <string>

#include "core/problem.hpp"
#include "ops/arithmetic.hpp"

namespace restride::detail {

/// Throws `Error` if the verb does not take these types.
Operation operation_of(const Call& call);

/// Up to here a double holds every integer.
inline constexpr double exact_integers = 0x1p53;

inline bool is_whole(const Array& input) { return std::trunc(input.factor.real()) == input.factor; }

/// All that `operation_of` heeds of an input's factor, one bit each.
inline unsigned factor_class(const Array& input) {
  const double real = input.factor.real();
  const auto bit = [](bool set, unsigned place) { return (set ? 1U : 0U) << place; };
  const unsigned flags = bit(input.has_factor, 0) | bit(input.conjugate, 1);
  if (input.factor == 1.0) return flags;
  const bool whole = !is_floating(input.dtype) && is_whole(input);
  return flags | bit(true, 2) | bit(real == 0, 3) | bit(input.factor.imag() != 0, 4) |
         bit(whole, 5) | bit(whole && real < 0, 6) |
         bit(whole && std::abs(real) >= exact_integers, 7);
}

/// What a plan leaves open.
struct Arguments {
  Pointers data{};
  Scalars scalars;
};

Scalars scalars_of(const Call& call, const Operation& operation);

inline Arguments arguments_of(const Call& call, const Operation& operation) {
  const auto data = [&](int k) {
    return static_cast<std::byte*>(array_of(call, operation, k).data);
  };
  return {{data(dst_operand), data(src_operand), data(addend_operand)},
          scalars_of(call, operation)};
}

/// For a printed plan.
std::string to_string(const Operation& operation, int dst_word);

}  // namespace restride::detail
