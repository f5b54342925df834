// f16 and bf16 in integer arithmetic, for processors and compilers that lack them. Narrowing rounds
// once, to nearest even; a NaN stays a NaN.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "core/portable.hpp"

namespace restride::detail {

template <class To, class From>
RESTRIDE_FUNCTION To bits_as(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

/// Rounds a float or a double to a 16-bit format with this many bits of fraction.
template <int Fraction, class Real>
RESTRIDE_FUNCTION std::uint16_t narrow(Real value) {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  constexpr int width = 8 * sizeof(Real);
  constexpr int wide_fraction = sizeof(Real) == 4 ? 23 : 52;
  constexpr int wide_bias = (1 << (width - wide_fraction - 2)) - 1;
  constexpr int bias = (1 << (14 - Fraction)) - 1;
  constexpr Bits one = 1;
  constexpr Bits wide_infinity = Bits{2 * wide_bias + 1} << wide_fraction;
  constexpr Bits infinity = Bits{2 * bias + 1} << Fraction;

  const auto bits = bits_as<Bits>(value);
  const Bits sign = (bits >> (width - 1)) << 15;
  const Bits magnitude = bits & ~(one << (width - 1));
  if (magnitude > wide_infinity) {
    return static_cast<std::uint16_t>(sign | infinity | (one << (Fraction - 1)));
  }

  const int stored = static_cast<int>(magnitude >> wide_fraction);
  const Bits hidden = stored > 0 ? one << wide_fraction : 0;
  const Bits significand = (magnitude & ((one << wide_fraction) - 1)) | hidden;
  const int exponent = (stored > 0 ? stored : 1) - wide_bias + bias;
  const int dropped = wide_fraction - Fraction + (exponent < 1 ? 1 - exponent : 0);
  if (dropped > wide_fraction + 1) return static_cast<std::uint16_t>(sign);

  const Bits odd = (significand >> dropped) & 1;
  const Bits rounded = (significand + (one << (dropped - 1)) - 1 + odd) >> dropped;
  // The hidden bit, and any carry from rounding, add into the exponent.
  const Bits result = (static_cast<Bits>(exponent < 1 ? 0 : exponent - 1) << Fraction) + rounded;
  return static_cast<std::uint16_t>(sign | (result < infinity ? result : infinity));
}

template <class Real>
RESTRIDE_FUNCTION std::uint16_t to_f16(Real value) {
  return narrow<10>(value);
}

template <class Real>
RESTRIDE_FUNCTION std::uint16_t to_bf16(Real value) {
  return narrow<7>(value);
}

RESTRIDE_FUNCTION float from_f16(std::uint16_t bits) {
  const std::uint32_t sign = (bits & 0x8000U) << 16;
  const std::uint32_t magnitude = bits & 0x7fffU;
  if (magnitude >= 0x7c00U) return bits_as<float>(sign | 0x7f800000U | (magnitude << 13));
  if (magnitude >= 0x400U) return bits_as<float>(sign | ((magnitude << 13) + (112U << 23)));
  return bits_as<float>(sign | bits_as<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F));
}

RESTRIDE_FUNCTION float from_bf16(std::uint16_t bits) {
  return bits_as<float>(std::uint32_t{bits} << 16);
}

}  // namespace restride::detail
