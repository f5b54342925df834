// The one type dispatcher: from an operation as a value to the type that does it.
#pragma once

#include <type_traits>

#include "core/problem.hpp"
#include "ops/apply.hpp"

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
auto with_word_size(int bytes, const Visit& visit) {
  return with_constant<1, 2, 4, 8, 16>(bytes, visit);
}

/// Calls `visit` with the operation, which must be of a form up to `Last`. `General` needs no
/// dispatch.
template <Form Last, class Visit>
void visit_operation(const Problem& problem, const Scalars& scalars, const Visit& visit) {
  using enum Dtype;
  const Operation& operation = problem.operation;
  const Dtype to = operation.types[dst_operand];
  if (operation.form == Form::plain && operation.verb == Verb::add) {
    return with_constant<f32, f64, f16, bf16, i32, i64, u8, u16>(
        to, [&](auto type) { visit(Add<decltype(type)::value>{}); });
  }
  with_word_size(problem.dst_word, [&](auto dst) {
    constexpr int bytes = decltype(dst)::value;
    if (operation.form == Form::bits) return visit(Copy<bytes>{});
    if (operation.verb == Verb::fill) return visit(Fill<bytes>{{}, scalars.value});
    if constexpr (Last >= Form::packed) {
      if (operation.inputs == 2) {
        if (!operation.scaled) return visit(Combine<bytes>{{}, operation.verb, to});
        return with_constant<true, false>(operation.verb == Verb::add, [&](auto adds) {
          visit(CombineScaled<bytes, decltype(adds)::value>{
              {}, operation.verb, to, scalars.a, scalars.b});
        });
      }
      with_word_size(problem.src_word, [&](auto src) {
        // A word of 16 bytes is complex, and so converts only to another such.
        if constexpr (bytes >= 8 || decltype(src)::value != 16) {
          visit(Convert<bytes, decltype(src)::value>{
              {}, to, operation.types[src_operand], operation.scaled, scalars.a});
        }
      });
    }
  });
}

}  // namespace restride::detail
