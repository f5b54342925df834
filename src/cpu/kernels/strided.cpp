// Copy, conversion and add of single words with any strides.
#include "cpu/kernels/kernels.hpp"
#include "ops/visit.hpp"

namespace restride::detail::cpu {
namespace {

template <class Op>
void move_word(std::byte* dst, const std::byte* a, const std::byte* b) {
  using Src = typename Op::Src;
  const Src x = load<Src>(a);
  store(dst, apply<Op>(x, has_addend<Op> ? load<Src>(b) : x));
}

template <class Op>
void strided(const Pointers& start, const Axis& inner, const Axis& outer) {
  // Copies, since the stores could alias the arguments for all the compiler knows.
  const auto [dst, a, b] = start;
  const auto [count, step] = inner;
  const auto [rows, pitch] = outer;
  for (std::int64_t i = 0; i < rows; ++i) {
#pragma GCC unroll 2
    for (std::int64_t j = 0; j < count; ++j) {
      move_word<Op>(dst + i * pitch[0] + j * step[0], a + i * pitch[1] + j * step[1],
                    b + i * pitch[2] + j * step[2]);
    }
  }
}

}  // namespace

StridedKernel strided_kernel(const Problem& problem) {
  return visit_operation(problem, [](auto op) -> StridedKernel { return &strided<decltype(op)>; });
}

}  // namespace restride::detail::cpu
