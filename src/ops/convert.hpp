// From a word's bits to its value and back, and so from any number type to any other.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ops/float_bits.hpp"
#include "ops/types.hpp"
#include "ops/words.hpp"

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace restride::detail {

template <class Real>
struct Complex {
  Real re;
  Real im;
};

/// Exact: the 16-bit floating-point types become floats.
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
  } else if constexpr (Traits<Type>::floating) {
    using Real = std::conditional_t<Traits<Type>::part == Dtype::f32, float, double>;
    return bits_as<std::conditional_t<Traits<Type>::complex, Complex<Real>, Real>>(word);
  } else if constexpr (Type == Dtype::boolean) {
    return static_cast<std::uint8_t>(word != 0);
  } else if constexpr (Traits<Type>::has_sign) {
    return static_cast<std::make_signed_t<WordOf<Type>>>(word);
  } else {
    return word;
  }
}

template <Dtype Type>
using NumberOf = decltype(value_of<Type>({}));

/// Toward zero. What is out of range gives the nearest end of it, and a NaN gives zero.
template <class Int, class Real>
RESTRIDE_FUNCTION Int truncated(Real value) {
  constexpr int digits = 8 * sizeof(Int) - (std::is_signed_v<Int> ? 1 : 0);
  constexpr auto most = static_cast<Int>(~std::uint64_t{0} >> (64 - digits));
  constexpr auto fewest = static_cast<Int>(~most);
  constexpr Real past = 2 * static_cast<Real>(std::uint64_t{1} << (digits - 1));
  if (value >= past) return most;
  if (value >= static_cast<Real>(fewest)) return static_cast<Int>(value);
  return value < 0 ? fewest : 0;
}

/// A float or a double that rounds to a 16-bit format as the value itself does.
template <Dtype Type, class Value>
RESTRIDE_FUNCTION auto for_rounding(Value value) {
  if constexpr (std::is_floating_point_v<Value>) {
    return value;
  } else if constexpr (Type == Dtype::f16 || sizeof(Value) <= 2) {
    return static_cast<float>(value);  // Exact wherever f16 is finite.
  } else if constexpr (sizeof(Value) == 4) {
    return static_cast<double>(value);
  } else {
    // Of the bits that a double may not hold, only whether any is set matters.
    constexpr Value low = 0x7ff;
    const bool small = value >> 53 == 0 || (std::is_signed_v<Value> && ~value >> 53 == 0);
    return static_cast<double>(small ? value : (value | ((value & low) + low)) & ~low);
  }
}

/// As `static_cast`, rounding once, to nearest even.
template <Dtype Type, class Value>
RESTRIDE_FUNCTION WordOf<Type> word_of(Value value) {
  using Result = NumberOf<Type>;
  if constexpr (Type == Dtype::f16) {
#ifdef __CUDA_ARCH__
    return __half_as_ushort(__half(for_rounding<Type>(value)));
#else
    return to_f16(for_rounding<Type>(value));
#endif
  } else if constexpr (Type == Dtype::bf16) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    return __bfloat16_as_ushort(__nv_bfloat16(for_rounding<Type>(value)));
#else
    return to_bf16(for_rounding<Type>(value));
#endif
  } else if constexpr (Traits<Type>::complex) {
    using Real = decltype(Result::re);
    if constexpr (std::is_arithmetic_v<Value>) {
      return bits_as<WordOf<Type>>(Result{static_cast<Real>(value), 0});
    } else {
      return bits_as<WordOf<Type>>(
          Result{static_cast<Real>(value.re), static_cast<Real>(value.im)});
    }
  } else if constexpr (Type == Dtype::boolean) {
    return value != 0 ? 1 : 0;
  } else if constexpr (std::is_integral_v<Result> && std::is_floating_point_v<Value>) {
    return static_cast<WordOf<Type>>(truncated<Result>(value));
  } else {
    return bits_as<WordOf<Type>>(static_cast<Result>(value));
  }
}

template <Dtype To, Dtype From>
inline constexpr bool converts = is_complex(To) || !is_complex(From);

template <Dtype To, Dtype From>
RESTRIDE_FUNCTION WordOf<To> convert(WordOf<From> word) {
  if constexpr (To == From) {
    return word;
  } else {
    return word_of<To>(value_of<From>(word));
  }
}

/// Calls `use` with the `Traits` of both types, which must convert.
template <class Use>
RESTRIDE_FUNCTION void with_conversion(Dtype to, Dtype from, const Use& use) {
  with_any_type(to, [&](auto dst) {
    using To = decltype(dst);
    with_any_type(from, [&](auto src) {
      if constexpr (converts<To::type, decltype(src)::type>) use(To{}, src);
    });
  });
}

/// Converts the word at the start of a pack, between types that are known only at run time.
RESTRIDE_FUNCTION Pack convert(Dtype to, Dtype from, const Pack& word) {
  if (to == from) return word;
  Pack result{};
  with_conversion(to, from, [&](auto dst, auto src) {
    constexpr Dtype type = decltype(src)::type;
    set(result, 0, convert<decltype(dst)::type, type>(get<WordOf<type>>(word, 0)));
  });
  return result;
}

}  // namespace restride::detail
