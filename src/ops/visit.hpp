// The one type dispatcher: from an operation as a value to the type that does it.
#pragma once

#include <type_traits>

#include "core/problem.hpp"
#include "ops/arithmetic.hpp"

namespace restride::detail {

/// Turns a run-time value, which must be among those listed, into a compile-time one.
template <auto First, auto... Rest, class Visit>
auto with_constant(decltype(First) value, const Visit& visit) {
  if constexpr (sizeof...(Rest) > 0) {
    if (value != First) return with_constant<Rest...>(value, visit);
  }
  return visit(std::integral_constant<decltype(First), First>{});
}

template <class Visit>
auto visit_operation(const Problem& problem, const Visit& visit) {
  using enum Dtype;
  const auto& types = problem.operation.types;
  if (problem.moves_bits()) {
    return with_constant<1, 2, 4, 8, 16>(
        problem.dst_word, [&](auto bytes) { return visit(Copy<decltype(bytes)::value>{}); });
  }
  if (problem.operation.verb == Verb::add) {
    return with_constant<f16, bf16, f32, f64, i32, i64>(
        types[dst_operand], [&](auto type) { return visit(Add<decltype(type)::value>{}); });
  }
  return with_constant<f16, bf16, f32, f64>(types[dst_operand], [&](auto to) {
    constexpr Dtype dst = decltype(to)::value;
    return with_constant<f16, bf16, f32, f64>(types[src_operand], [&](auto from) {
      constexpr Dtype src = decltype(from)::value;
      return visit(std::conditional_t<dst == src, Copy<bytes_of<dst>>, Convert<dst, src>>{});
    });
  });
}

}  // namespace restride::detail
