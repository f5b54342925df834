#include "measure/floats.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

namespace restride::bench {
namespace {

template <class T>
T load(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

template <class T>
void store(std::byte* to, T value) {
  std::memcpy(to, &value, sizeof(T));
}

double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52U);
}

/// A 16-bit format: a sign, an exponent, and `Fraction` bits.
template <int Fraction>
struct Narrow {
  static constexpr int sign = 0x8000;
  static constexpr int one = 1 << Fraction;
  static constexpr int infinity = sign - one;
  static constexpr int bias = infinity / one / 2;

  static double widen(std::uint16_t bits) {
    const int size = bits % sign;
    const int exponent = std::max(size / one, 1);
    double value = (size - (exponent - 1) * one) * power_of_two(exponent - bias - Fraction);
    if (size == infinity) value = std::numeric_limits<double>::infinity();
    if (size > infinity) value = std::numeric_limits<double>::quiet_NaN();
    return bits >= sign ? -value : value;
  }

  static std::uint16_t round(double value) {
    if (std::isnan(value)) return sign - 1;
    const double size = std::min(std::fabs(value), power_of_two(bias + 1));
    const int unbiased = static_cast<int>(std::bit_cast<std::uint64_t>(size) >> 52U) - 1023;
    const int exponent = std::max(unbiased + bias, 1);
    // A fraction that rounds up to two carries into the exponent, as far as infinity.
    const auto steps = std::lrint(size * power_of_two(Fraction + bias - exponent));
    return static_cast<std::uint16_t>((std::signbit(value) ? sign : 0) + (exponent - 1) * one +
                                      steps);
  }
};

using Half = Narrow<10>;
using Bhalf = Narrow<7>;

}  // namespace

double load_number(Dtype dtype, const std::byte* from) {
  if (dtype == Dtype::f16) return Half::widen(load<std::uint16_t>(from));
  if (dtype == Dtype::bf16) return Bhalf::widen(load<std::uint16_t>(from));
  if (dtype == Dtype::f32 || dtype == Dtype::c64) return load<float>(from);
  if (dtype == Dtype::f64 || dtype == Dtype::c128) return load<double>(from);
  if (dtype == Dtype::i32) return load<std::int32_t>(from);
  if (dtype == Dtype::i64) return static_cast<double>(load<std::int64_t>(from));
  return load<std::uint8_t>(from);
}

void store_rounded(Dtype dtype, std::byte* to, double value) {
  if (dtype == Dtype::f16) return store(to, Half::round(value));
  if (dtype == Dtype::bf16) return store(to, Bhalf::round(value));
  if (dtype == Dtype::f32) return store(to, static_cast<float>(value));
  store(to, value);
}

}  // namespace restride::bench
