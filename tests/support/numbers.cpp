#include "support/numbers.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace restride::test {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint64_t one = 1;

struct Format {
  int exponent_bits = 0;  ///< Zero for a type that isn't real.
  int fraction_bits = 0;

  [[nodiscard]] int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  [[nodiscard]] std::uint64_t sign() const { return one << (exponent_bits + fraction_bits); }
  [[nodiscard]] std::uint64_t least_normal() const { return one << fraction_bits; }
  [[nodiscard]] std::uint64_t infinity() const { return sign() - least_normal(); }
};

Format format_of(Dtype dtype) {
  switch (dtype) {
    case Dtype::f16:
      return {5, 10};
    case Dtype::bf16:
      return {8, 7};
    case Dtype::f32:
      return {8, 23};
    case Dtype::f64:
      return {11, 52};
    default:
      return {};
  }
}

double decode_narrow(Format format, std::uint64_t bits) {
  const std::uint64_t magnitude = bits & (format.sign() - 1);
  const double sign = magnitude == bits ? 1 : -1;
  if (magnitude > format.infinity()) return std::numeric_limits<double>::quiet_NaN();
  if (magnitude == format.infinity()) return sign * std::numeric_limits<double>::infinity();
  const auto exponent = static_cast<int>(magnitude >> format.fraction_bits);
  const std::uint64_t units =
      magnitude % format.least_normal() + (exponent > 0 ? format.least_normal() : 0);
  return sign * std::ldexp(static_cast<double>(units),
                           std::max(exponent, 1) - format.bias() - format.fraction_bits);
}

std::uint64_t encode_narrow(Format format, long double value) {
  const std::uint64_t sign = std::signbit(value) ? format.sign() : 0;
  if (std::isnan(value)) return sign | format.infinity() | format.least_normal() / 2;
  if (std::isinf(value)) return sign | format.infinity();
  if (value == 0) return sign;
  const int exponent = std::max(std::ilogb(value), 1 - format.bias());
  const auto units = static_cast<std::uint64_t>(
      std::rint(std::ldexp(std::abs(value), format.fraction_bits - exponent)));
  // The leading bit of `units` adds one to the exponent field, and a carry from rounding another.
  const std::uint64_t magnitude = (exponent + format.bias() - 1) * format.least_normal() + units;
  return sign | std::min(magnitude, format.infinity());
}

}  // namespace

Dtype scalar_of(Dtype dtype) {
  if (dtype == Dtype::c64) return Dtype::f32;
  return dtype == Dtype::c128 ? Dtype::f64 : dtype;
}

std::uint64_t load_bits(const std::byte* from, std::size_t size) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < size; ++i) bits |= std::to_integer<std::uint64_t>(from[i]) << 8 * i;
  return bits;
}

void store_bits(std::byte* to, std::size_t size, std::uint64_t bits) {
  std::memcpy(to, &bits, size);
}

double decode(Dtype dtype, std::uint64_t bits) {
  if (dtype == Dtype::f64) return std::bit_cast<double>(bits);
  if (dtype == Dtype::f32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  return decode_narrow(format_of(dtype), bits);
}

std::uint64_t encode(Dtype dtype, long double value) {
  if (dtype == Dtype::f64) return std::bit_cast<std::uint64_t>(static_cast<double>(value));
  if (dtype == Dtype::f32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  return encode_narrow(format_of(dtype), value);
}

bool is_nan(Dtype dtype, std::uint64_t bits) {
  const Format format = format_of(dtype);
  return format.exponent_bits > 0 && (bits & (format.sign() - 1)) > format.infinity();
}

std::vector<std::uint64_t> special_values(Dtype real) {
  const Format format = format_of(real);
  const std::uint64_t normal = format.least_normal();
  const std::uint64_t infinity = format.infinity();
  std::vector<std::uint64_t> values;
  for (const std::uint64_t magnitude :
       {std::uint64_t{0}, one, normal - 1, normal, normal + 1, encode(real, 1.0), infinity - 1,
        infinity, infinity + 1, infinity + normal / 2, infinity + normal - 1}) {
    values.push_back(magnitude);
    values.push_back(magnitude | format.sign());
  }
  return values;
}

void fill_random(Random& random, Dtype dtype, std::span<std::byte> bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(std::uint64_t)) {
    store_bits(&bytes[at], std::min(sizeof(std::uint64_t), bytes.size() - at), random.bits());
  }
  if (dtype == Dtype::boolean) {
    for (std::byte& byte : bytes) byte &= std::byte{1};
  }
  const Format format = format_of(scalar_of(dtype));
  if (format.exponent_bits == 0) return;
  const std::size_t size = size_of(scalar_of(dtype));
  for (std::size_t at = 0; at + size <= bytes.size(); at += size) {
    const std::uint64_t bits = load_bits(&bytes[at], size);
    if (bits % 31 == 0) continue;
    const std::uint64_t exponent = format.bias() - 4 + (bits >> format.fraction_bits) % 8;
    store_bits(&bytes[at], size, (bits & ~format.infinity()) | exponent << format.fraction_bits);
  }
}

}  // namespace restride::test
