#pragma once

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

}  // namespace restride::detail
