// Vectors of the compiler's own, which it maps to whatever registers the target has.
//
// The headers of this folder are compiled once for each instruction set. So that the linker can't
// mix the copies up, every function here depends on an `Isa`, a type local to one source file, and
// the headers include nothing from elsewhere but kernels.hpp.
#pragma once

#include "cpu/kernels/kernels.hpp"

namespace restride::detail::cpu {

template <class T, int Bytes>
struct VectorType {
  // GCC drops the attribute from an alias of a dependent type.
  // NOLINTBEGIN(modernize-use-using)
  typedef T Aligned __attribute__((vector_size(Bytes)));
  typedef T Unaligned __attribute__((vector_size(Bytes), aligned(1), may_alias));
  // NOLINTEND(modernize-use-using)
};

template <class T, int Bytes>
using Vector = typename VectorType<T, Bytes>::Aligned;

/// Where a step that would pass the end starts instead, overlapping the one before.
template <class Isa>
[[gnu::always_inline]] inline std::int64_t last_start(std::int64_t start, std::int64_t length,
                                                      std::int64_t extent) {
  const std::int64_t last = extent > length ? extent - length : 0;
  return start < last ? start : last;
}

template <class Isa, class T, int Bytes = Isa::bytes>
struct Simd {
  using Type = Vector<T, Bytes>;
  static constexpr int size = Bytes / sizeof(T);

  [[gnu::always_inline]] static Type load(const std::byte* from) {
    return *reinterpret_cast<const typename VectorType<T, Bytes>::Unaligned*>(from);
  }

  [[gnu::always_inline]] static void store(std::byte* to, Type value) {
    *reinterpret_cast<typename VectorType<T, Bytes>::Unaligned*>(to) = value;
  }

  /// Element k is element `Pattern::source(k)` of `a` followed by `b`.
  template <class Pattern>
  [[gnu::always_inline]] static Type shuffle(Type a, Type b) {
    return shuffle<Pattern>(a, b, std::make_integer_sequence<int, size>{});
  }

 private:
  template <class Pattern, int... K>
  [[gnu::always_inline]] static Type shuffle(Type a, Type b, std::integer_sequence<int, K...>) {
#ifdef __clang__
    return __builtin_shufflevector(a, b, Pattern::source(K)...);
#else
    return __builtin_shuffle(a, b, Type{static_cast<T>(Pattern::source(K))...});
#endif
  }
};

}  // namespace restride::detail::cpu
