// What an operation does to the bits of a word, and of a pack.
#pragma once

#include <cstdint>
#include <type_traits>

#include <restride/array.hpp>

#include "ops/float_bits.hpp"
#include "ops/words.hpp"

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace restride::detail {

/// Exact: the 16-bit types become floats.
template <Dtype Type>
RESTRIDE_FUNCTION auto value_of(WordOf<Type> word) {
  if constexpr (Type == Dtype::f16) {
#ifdef __CUDA_ARCH__
    return __half2float(__ushort_as_half(word));
#else
    return from_f16(word);
#endif
  } else if constexpr (Type == Dtype::bf16) {
    return from_bf16(word);
  } else if constexpr (Type == Dtype::f32) {
    return bits_as<float>(word);
  } else if constexpr (Type == Dtype::f64) {
    return bits_as<double>(word);
  } else {
    return word;
  }
}

/// Rounds once, to nearest even.
template <Dtype Type, class Value>
RESTRIDE_FUNCTION WordOf<Type> word_of(Value value) {
  if constexpr (Type == Dtype::f16) {
#ifdef __CUDA_ARCH__
    return __half_as_ushort(__half(value));
#else
    return to_f16(value);
#endif
  } else if constexpr (Type == Dtype::bf16) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    return __bfloat16_as_ushort(__nv_bfloat16(value));
#else
    return to_bf16(value);
#endif
  } else {
    return bits_as<WordOf<Type>>(static_cast<decltype(value_of<Type>(0))>(value));
  }
}

template <int Bytes>
struct Copy {
  using Src = Word<Bytes>;
  using Dst = Src;
  static constexpr Form form = Form::bits;
  static constexpr int inputs = 1;

  static RESTRIDE_FUNCTION Dst word(Src a) { return a; }
  static RESTRIDE_FUNCTION Pack pack(const Pack& a) { return a; }
};

template <Dtype To, Dtype From>
struct Convert {
  using Src = WordOf<From>;
  using Dst = WordOf<To>;
  static constexpr Form form = Form::packed;
  static constexpr int inputs = 1;
  static constexpr int count = pack_bytes / sizeof(Dst);

  static RESTRIDE_FUNCTION Dst word(Src a) { return word_of<To>(value_of<From>(a)); }

  static RESTRIDE_FUNCTION Pack pack(const Bits<count * sizeof(Src)>& a) {
    Pack result;
    RESTRIDE_UNROLL
    for (int k = 0; k < count; ++k) set(result, k, word(get<Src>(a, k)));
    return result;
  }
};

/// A sum of two 16-bit numbers, rounded to a float first, still rounds correctly: a float has more
/// than twice their digits.
template <Dtype Type>
struct Add {
  using Src = WordOf<Type>;
  using Dst = Src;
  static constexpr Form form = Form::plain;
  static constexpr int inputs = 2;

  static RESTRIDE_FUNCTION Dst word(Src a, Src b) {
    return word_of<Type>(value_of<Type>(a) + value_of<Type>(b));
  }

  static RESTRIDE_FUNCTION Pack pack(const Pack& a, const Pack& b) {
    Pack result;
#ifdef __CUDA_ARCH__
    if constexpr (Type == Dtype::f16 || (Type == Dtype::bf16 && __CUDA_ARCH__ >= 800)) {
      using Pair = std::conditional_t<Type == Dtype::f16, __half2, __nv_bfloat162>;
      RESTRIDE_UNROLL
      for (int k = 0; k < Pack::size; ++k) {
        result.at[k] =
            bits_as<std::uint32_t>(__hadd2(bits_as<Pair>(a.at[k]), bits_as<Pair>(b.at[k])));
      }
    } else
#endif
    {
      RESTRIDE_UNROLL
      for (int k = 0; k < static_cast<int>(pack_bytes / sizeof(Src)); ++k) {
        set(result, k, word(get<Src>(a, k), get<Src>(b, k)));
      }
    }
    return result;
  }
};

template <class Op>
inline constexpr bool has_addend = Op::inputs == 2;

/// Words in one pack of the destination.
template <class Op>
inline constexpr int pack_words = pack_bytes / sizeof(typename Op::Dst);

/// Applies the operation to words or to packs. Only one with an addend looks at `b`.
template <class Op, class T>
RESTRIDE_FUNCTION auto apply(const T& a, [[maybe_unused]] const T& b) {
  if constexpr (std::is_same_v<T, typename Op::Src>) {
    if constexpr (has_addend<Op>) {
      return Op::word(a, b);
    } else {
      return Op::word(a);
    }
  } else if constexpr (has_addend<Op>) {
    return Op::pack(a, b);
  } else {
    return Op::pack(a);
  }
}

}  // namespace restride::detail
