// Copy, conversion and add of single words with any strides.
#include "blocked/kernels.hpp"
#include "kernels/float_bits.hpp"

namespace restride::detail::blocked {
namespace {

template <Dtype Type>
auto read(const std::byte* from) {
  Number<Type> number;
  std::memcpy(&number, from, sizeof number);
  if constexpr (Type == Dtype::f16) {
    return from_f16(number);
  } else if constexpr (Type == Dtype::bf16) {
    return from_bf16(number);
  } else {
    return number;
  }
}

template <Dtype Type, class Value>
void write(std::byte* to, Value value) {
  Number<Type> number;
  if constexpr (Type == Dtype::f16) {
    number = to_f16(value);
  } else if constexpr (Type == Dtype::bf16) {
    number = to_bf16(value);
  } else {
    number = static_cast<Number<Type>>(value);
  }
  std::memcpy(to, &number, sizeof number);
}

template <int Bytes>
void copy_word(std::byte* dst, const std::byte* a, const std::byte* /*b*/) {
  std::memcpy(dst, a, Bytes);
}

template <Dtype Dst, Dtype Src>
void convert_word(std::byte* dst, const std::byte* a, const std::byte* /*b*/) {
  write<Dst>(dst, read<Src>(a));
}

template <Dtype Type>
void add_word(std::byte* dst, const std::byte* a, const std::byte* b) {
  write<Type>(dst, read<Type>(a) + read<Type>(b));
}

template <auto Apply>
void strided(const Pointers& start, const Axis& inner, const Axis& outer) {
  // Copies, since the stores could alias the arguments for all the compiler knows.
  const auto [dst, a, b] = start;
  const auto [count, step] = inner;
  const auto [rows, pitch] = outer;
  for (std::int64_t i = 0; i < rows; ++i) {
#pragma GCC unroll 2
    for (std::int64_t j = 0; j < count; ++j) {
      Apply(dst + i * pitch[0] + j * step[0], a + i * pitch[1] + j * step[1],
            b + i * pitch[2] + j * step[2]);
    }
  }
}

struct StridedKernels {
  template <Dtype Type>
  static StridedKernel add() {
    return &strided<&add_word<Type>>;
  }

  template <Dtype Dst, Dtype Src>
  static StridedKernel convert() {
    return &strided<&convert_word<Dst, Src>>;
  }
};

}  // namespace

StridedKernel strided_kernel(const Problem& problem) {
  if (problem.operation != Operation::copy) return select_arithmetic<StridedKernels>(problem);
  return with_constant<1, 2, 4, 8, 16>(
      problem.dst_word, [](auto word) -> StridedKernel { return &strided<&copy_word<word()>>; });
}

}  // namespace restride::detail::blocked
