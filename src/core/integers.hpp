#pragma once

#include <cstdint>

#include "core/portable.hpp"

namespace restride::detail {

template <class A, class B>
RESTRIDE_FUNCTION constexpr auto ceil_div(A a, B b) {
  return (a + b - 1) / b;
}

template <class A, class B>
constexpr auto round_up(A value, B multiple) {
  return ceil_div(value, multiple) * multiple;
}

template <class Int>
RESTRIDE_FUNCTION constexpr Int least(Int a, Int b) {
  return b < a ? b : a;
}

/// A hash, with more values folded into it.
template <class... Values>
constexpr std::uint64_t mixed(std::uint64_t hash, Values... values) {
  ((hash = hash * 0x9e3779b97f4a7c15U + (hash >> 29U) + static_cast<std::uint64_t>(values)), ...);
  return hash;
}

}  // namespace restride::detail
