// Elements as numbers, on the host and on any device, with no code of the library and no help from
// the compiler for the 16-bit floats. Types are values here, so that one kernel serves them all.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace restride::bench {

/// How an element is stored: as `parts` scalars of one kind and size.
struct Format {
  enum class Kind { boolean, unsigned_integer, signed_integer, ieee_float, brain_float };

  Kind kind = Kind::unsigned_integer;
  int bytes = 1;  ///< Of one scalar.
  int parts = 1;  ///< Two for a complex number.

  [[nodiscard]] KOKKOS_FUNCTION bool is_integer() const {
    return kind != Kind::ieee_float && kind != Kind::brain_float;
  }
};

template <class To, class From>
KOKKOS_FUNCTION To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

KOKKOS_INLINE_FUNCTION double power_of_two(int exponent) {
  return same_bits<double>(static_cast<std::uint64_t>(exponent + 1023) << 52U);
}

/// A 16-bit format: a sign, an exponent, and `Fraction` bits.
template <int Fraction>
struct NarrowFloat {
  static constexpr int sign = 0x8000;
  static constexpr int one = 1 << Fraction;
  static constexpr int infinity = sign - one;
  static constexpr int bias = infinity / one / 2;
  static constexpr std::uint64_t wide_sign = std::uint64_t{1} << 63U;
  static constexpr std::uint64_t wide_infinity = std::uint64_t{0x7FF} << 52U;

  KOKKOS_FUNCTION static double widen(std::uint64_t bits) {
    const int size = static_cast<int>(bits % sign);
    const int exponent = size < one ? 1 : size / one;
    double value = (size - (exponent - 1) * one) * power_of_two(exponent - bias - Fraction);
    if (size >= infinity)
      value = same_bits<double>(size > infinity ? wide_sign - 1 : wide_infinity);
    return bits >= sign ? -value : value;
  }

  KOKKOS_FUNCTION static std::uint64_t round(double value) {
    const auto bits = same_bits<std::uint64_t>(value);
    const std::uint64_t size = bits % wide_sign;
    if (size > wide_infinity) return sign - 1;
    const int sign_bit = bits == size ? 0 : sign;
    const int biased = static_cast<int>(size >> 52U) - 1023 + bias;
    if (biased > 2 * bias) return sign_bit + infinity;
    const int exponent = biased < 1 ? 1 : biased;
    const double exact = same_bits<double>(size) * power_of_two(Fraction + bias - exponent);
    int steps = static_cast<int>(exact);
    if (exact - steps > 0.5 || (exact - steps == 0.5 && steps % 2 == 1)) ++steps;
    // A fraction that rounds up to two carries into the exponent, as far as infinity.
    return sign_bit + (exponent - 1) * one + steps;
  }
};

/// A scalar's bits, extended with zeros. Here and below, scalars are aligned to their size.
KOKKOS_INLINE_FUNCTION std::uint64_t load_bits(int bytes, const std::byte* from) {
  if (bytes == 1) return *reinterpret_cast<const std::uint8_t*>(from);
  if (bytes == 2) return *reinterpret_cast<const std::uint16_t*>(from);
  if (bytes == 4) return *reinterpret_cast<const std::uint32_t*>(from);
  return *reinterpret_cast<const std::uint64_t*>(from);
}

/// Keeps the low bits.
KOKKOS_INLINE_FUNCTION void store_bits(int bytes, std::byte* to, std::uint64_t bits) {
  if (bytes == 1) *reinterpret_cast<std::uint8_t*>(to) = static_cast<std::uint8_t>(bits);
  if (bytes == 2) *reinterpret_cast<std::uint16_t*>(to) = static_cast<std::uint16_t>(bits);
  if (bytes == 4) *reinterpret_cast<std::uint32_t*>(to) = static_cast<std::uint32_t>(bits);
  if (bytes == 8) *reinterpret_cast<std::uint64_t*>(to) = bits;
}

/// The low bits as an integer of the format, extended again to 64 bits.
KOKKOS_INLINE_FUNCTION std::uint64_t wrapped(const Format& format, std::uint64_t bits) {
  if (format.kind == Format::Kind::boolean) return bits != 0 ? 1 : 0;
  const std::uint64_t top = std::uint64_t{1} << (8U * format.bytes - 1);
  const std::uint64_t low = bits & (2 * top - 1);
  return format.kind == Format::Kind::signed_integer ? (low ^ top) - top : low;
}

/// The value of a scalar's bits. It is exact, but for integers past 2^53.
KOKKOS_INLINE_FUNCTION double value_of(const Format& format, std::uint64_t bits) {
  if (format.kind == Format::Kind::signed_integer) {
    return static_cast<double>(static_cast<std::int64_t>(wrapped(format, bits)));
  }
  if (format.is_integer()) return static_cast<double>(wrapped(format, bits));
  if (format.kind == Format::Kind::brain_float) return NarrowFloat<7>::widen(bits);
  if (format.bytes == 2) return NarrowFloat<10>::widen(bits);
  if (format.bytes == 4) return same_bits<float>(static_cast<std::uint32_t>(bits));
  return same_bits<double>(bits);
}

/// The bits of the nearest float of the format; of two, the even one.
KOKKOS_INLINE_FUNCTION std::uint64_t nearest_float(const Format& format, double value) {
  if (format.kind == Format::Kind::brain_float) return NarrowFloat<7>::round(value);
  if (format.bytes == 2) return NarrowFloat<10>::round(value);
  if (format.bytes == 4) return same_bits<std::uint32_t>(static_cast<float>(value));
  return same_bits<std::uint64_t>(value);
}

/// Towards zero, and to the nearest end of the format's range. NaN gives 0.
KOKKOS_INLINE_FUNCTION std::uint64_t truncated(const Format& format, double value) {
  if (format.kind == Format::Kind::boolean) return value != 0 ? 1 : 0;
  const bool has_sign = format.kind == Format::Kind::signed_integer;
  const int digits = 8 * format.bytes - (has_sign ? 1 : 0);
  const std::uint64_t largest = ~std::uint64_t{0} >> (64U - digits);
  if (value >= power_of_two(digits)) return largest;
  if (value >= 0) return static_cast<std::uint64_t>(value);
  if (!has_sign) return 0;
  if (value <= -power_of_two(digits)) return ~largest;
  return value < 0 ? 0 - static_cast<std::uint64_t>(-value) : 0;
}

/// A scalar's bits in another format. A float is rounded once, and an integer wraps.
KOKKOS_INLINE_FUNCTION std::uint64_t converted(const Format& to, const Format& from,
                                               std::uint64_t bits) {
  if (to.kind == from.kind && to.bytes == from.bytes) return bits;
  if (to.is_integer()) {
    return from.is_integer() ? wrapped(to, wrapped(from, bits))
                             : truncated(to, value_of(from, bits));
  }
  const double value = value_of(from, bits);
  if (from.is_integer() && to.bytes < 8 && (value >= 0x1p53 || value <= -0x1p53)) {
    // A double would round it a first time. One bit stands for all those that it can't hold.
    constexpr std::uint64_t lost = 0x7FF;
    if ((bits & lost) != 0) return nearest_float(to, value_of(from, (bits & ~lost) | (lost + 1)));
  }
  return nearest_float(to, value);
}

}  // namespace restride::bench
