// Picks the operation's type from a problem's run-time description.
#pragma once

#include <type_traits>

#include "core/problem.hpp"
#include "ops/arithmetic.hpp"

namespace restride::detail {

template <auto... Values, class T, class Visit>
void visit_value(T value, const Visit& visit) {
  ((value == Values ? visit(std::integral_constant<T, Values>{}) : void()), ...);
}

template <class Visit>
void visit_real(Dtype dtype, const Visit& visit) {
  visit_value<Dtype::f16, Dtype::bf16, Dtype::f32, Dtype::f64>(dtype, visit);
}

template <class Visit>
void visit_add(const Problem& problem, const Visit& visit) {
  visit_value<Dtype::f16, Dtype::bf16, Dtype::f32, Dtype::f64, Dtype::i32, Dtype::i64>(
      problem.dst_type, [&](auto type) { visit(Add<decltype(type)::value>{}); });
}

/// Calls `visit` with a `Copy`, a `Convert` or an `Add`.
template <class Visit>
void visit_operation(const Problem& problem, const Visit& visit) {
  if (problem.operation == Operation::copy) {
    visit_value<1, 2, 4, 8, 16>(problem.dst_word,
                                [&](auto bytes) { visit(Copy<decltype(bytes)::value>{}); });
  } else if (problem.operation == Operation::add) {
    visit_add(problem, visit);
  } else {
    visit_real(problem.dst_type, [&](auto to) {
      constexpr Dtype dst_type = decltype(to)::value;
      visit_real(problem.src_type, [&](auto from) {
        constexpr Dtype src_type = decltype(from)::value;
        if constexpr (dst_type != src_type) visit(Convert<dst_type, src_type>{});
      });
    });
  }
}

}  // namespace restride::detail
