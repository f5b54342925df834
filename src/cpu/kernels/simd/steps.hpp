// The steps of any operation, as loops over its functions of single words, which the compiler turns
// into vectors.
#pragma once

#include "cpu/kernels/simd/operations.hpp"

namespace restride::detail::cpu {

/// The destination is an input, word for word, or shares no byte with one.
template <class Isa, class Dst, class Src, class Function>
[[gnu::always_inline]] inline void for_each_word(std::byte* dst, const std::byte* a,
                                                 const std::byte* b, std::int64_t count,
                                                 const Function& function) {
#ifndef __clang__
#pragma GCC ivdep
#endif
  for (std::int64_t k = 0; k < count; ++k) {
    Src x;
    Src y;
    std::memcpy(&x, a + k * sizeof(Src), sizeof(Src));
    std::memcpy(&y, b + k * sizeof(Src), sizeof(Src));
    const Dst result = function(x, y);
    std::memcpy(dst + k * sizeof(Dst), &result, sizeof(Dst));
  }
}

template <class Isa, Dtype To, Dtype From>
void convert_words(std::byte* dst, const std::byte* a, const std::byte* /*b*/, std::int64_t count,
                   const Steps& steps) {
  using Src = WordOf<From>;
  if constexpr (is_real(To) && is_real(From)) {
    constexpr int width = line_bytes / bytes_of<To>;
    for (; count >= width; count -= width, dst += line_bytes, a += width * sizeof(Src)) {
      store_line<Isa>(dst, line_of<Isa>(ConvertVector<Isa, To, From>{}, a, a));
    }
  } else if constexpr (is_real(To) && bytes_of<To> == 2 && bytes_of<From> <= 2) {
    // A float holds these integers exactly, and its rounding has vector code.
    Steps::Buffer floats;
    auto* words = reinterpret_cast<std::byte*>(&floats);
    convert_words<Isa, Dtype::f32, From>(words, a, a, count, steps);
    return convert_words<Isa, To, Dtype::f32>(dst, words, words, count, steps);
  }
  for_each_word<Isa, WordOf<To>, Src>(dst, a, a, count,
                                      [](Src x, Src /*y*/) { return convert<To, From>(x); });
}

template <class Isa, Dtype Work>
[[gnu::flatten]] void compute_words(std::byte* dst, const std::byte* a, const std::byte* b,
                                    std::int64_t count, const Steps& steps) {
  const Operation& operation = steps.problem.operation;
  // A copy, since the stores could alias it for all the compiler knows.
  const Scalars scalars = steps.scalars;
  if (operation.inputs < 2) b = a;
  with_arithmetic<Work>(operation.verb, operation.scaled, scalars, [&](const auto& function) {
    for_each_word<Isa, WordOf<Work>, WordOf<Work>>(dst, a, b, count, function);
  });
}

template <class Isa>
StepKernel select_convert(Dtype to, Dtype from) {
  StepKernel kernel = nullptr;
  with_conversion(to, from, [&]<class To, class From>(To /*to*/, From /*from*/) {
    if constexpr (To::type != From::type) kernel = &convert_words<Isa, To::type, From::type>;
  });
  return kernel;
}

template <class Isa>
StepKernel select_compute(Dtype work) {
  StepKernel kernel = nullptr;
  with_any_type(work, [&]<class Work>(Work /*work*/) { kernel = &compute_words<Isa, Work::type>; });
  return kernel;
}

}  // namespace restride::detail::cpu
