// Single words with any strides.
#include <algorithm>

#include "cpu/kernels/kernels.hpp"

namespace restride::detail::cpu {
namespace {

template <class Op>
void strided(const Pointers& start, const Axis& inner, const Axis& outer, const Steps& steps) {
  // Copies, since the stores could alias the arguments for all the compiler knows.
  const auto [dst, a, b] = start;
  const auto [count, step] = inner;
  const auto [rows, pitch] = outer;
  Op op{};
  if constexpr (!has_source<Op>) op.value = steps.scalars.value;
  for (std::int64_t i = 0; i < rows; ++i) {
#pragma GCC unroll 2
    for (std::int64_t j = 0; j < count; ++j) {
      typename Op::Src x{};
      typename Op::Src y{};
      if constexpr (has_source<Op>) std::memcpy(&x, a + i * pitch[1] + j * step[1], sizeof x);
      if constexpr (has_addend<Op>) std::memcpy(&y, b + i * pitch[2] + j * step[2], sizeof y);
      const auto result = apply_word(op, x, y);
      std::memcpy(dst + i * pitch[0] + j * step[0], &result, sizeof result);
    }
  }
}

/// Gathers a chunk of each input, and scatters the result.
void strided_in_steps(const Pointers& start, const Axis& inner, const Axis& outer,
                      const Steps& steps) {
  const Problem& problem = steps.problem;
  std::array<Steps::Buffer, max_operands> buffers;
  const std::int64_t most_columns = std::min(inner.extent, Steps::chunk);
  const std::int64_t most_rows = Steps::chunk / most_columns;
  for (std::int64_t i = 0; i < outer.extent; i += most_rows) {
    for (std::int64_t j = 0; j < inner.extent; j += most_columns) {
      const std::int64_t rows = std::min(most_rows, outer.extent - i);
      const std::int64_t columns = std::min(most_columns, inner.extent - j);
      const auto move = [&](int o) {
        const int word = problem.word(o);
        Pointers at{buffers[o].bytes.data(), start[o] + i * outer.stride[o] + j * inner.stride[o]};
        Axis row{columns, {word, inner.stride[o]}};
        Axis column{rows, {columns * word, outer.stride[o]}};
        if (o == dst_operand) {
          std::swap(at[0], at[1]);
          for (Axis* axis : {&row, &column}) std::swap(axis->stride[0], axis->stride[1]);
        }
        with_word_size(word, [&](auto bytes) { strided<Copy<bytes()>>(at, row, column, steps); });
      };
      for (int o = src_operand; o < problem.operands(); ++o) move(o);
      steps.apply(buffers[0].bytes.data(), buffers[1].bytes.data(), buffers[2].bytes.data(),
                  rows * columns);
      move(dst_operand);
    }
  }
}

}  // namespace

StridedKernel strided_kernel(const Problem& problem) {
  StridedKernel kernel = &strided_in_steps;
  // Only vectors convert 16-bit floats in hardware.
  const bool halves = problem.operation.inputs == 2 && problem.dst_word == 2 &&
                      is_real(problem.operation.types[dst_operand]);
  if (problem.operation.form <= Form::plain && !halves) {
    visit_operation<Form::plain>(problem, {}, [&](auto op) { kernel = &strided<decltype(op)>; });
  }
  return kernel;
}

}  // namespace restride::detail::cpu
