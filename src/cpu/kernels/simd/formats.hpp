// Vectors of f16, bf16 and f64 to and from vectors of float, with the same results as the scalar
// conversions of ops/float_bits.hpp.
#pragma once

#include "cpu/kernels/simd/vector.hpp"

namespace restride::detail::cpu {

template <class Isa>
struct Formats {
  using Floats = Vector<float, Isa::bytes>;
  using Ints = Vector<std::int32_t, Isa::bytes>;
  using Words = Vector<std::uint32_t, Isa::bytes>;
  using Halves = Vector<std::uint16_t, Isa::bytes>;
  static constexpr int size = Isa::bytes / sizeof(float);

  /// `size` values of type `From`, such that rounding them to `To` rounds the originals once.
  template <Dtype From, Dtype To>
  [[gnu::always_inline]] static Floats read(const std::byte* from) {
    if constexpr (From == Dtype::f32) {
      return Simd<Isa, float>::load(from);
    } else if constexpr (From == Dtype::f64) {
      return read_doubles<To != Dtype::f32>(from);
    } else if constexpr (From == Dtype::bf16) {
      return reinterpret_cast<Floats>(read_halves(from) << 16);
    } else if constexpr (From == Dtype::u8) {
      return read_bytes(from, std::make_integer_sequence<int, size>{});
    } else if constexpr (Isa::converts_f16) {
      return Isa::read_f16(from);
    } else {
      return widen_f16(read_halves(from));
    }
  }

  template <Dtype To>
  [[gnu::always_inline]] static Halves narrow(Floats first, Floats second) {
    if constexpr (To == Dtype::bf16) {
      return pack(round_bf16(first), round_bf16(second));
    } else if constexpr (Isa::converts_f16) {
      return Isa::narrow_f16(first, second);
    } else {
      return pack(round_f16(first), round_f16(second));
    }
  }

 private:
  struct LowHalves {
    static constexpr int source(int k) {
      return 2 * k + (std::endian::native == std::endian::big ? 1 : 0);
    }
  };

  [[gnu::always_inline]] static Halves pack(Words first, Words second) {
    return Simd<Isa, std::uint16_t>::template shuffle<LowHalves>(reinterpret_cast<Halves>(first),
                                                                 reinterpret_cast<Halves>(second));
  }

  [[gnu::always_inline]] static Words read_halves(const std::byte* from) {
    return __builtin_convertvector(Simd<Isa, std::uint16_t, Isa::bytes / 2>::load(from), Words);
  }

  template <int... K>
  [[gnu::always_inline]] static Floats read_bytes(const std::byte* from,
                                                  std::integer_sequence<int, K...>) {
    const auto bytes = Simd<Isa, std::uint8_t, size>::load(from);
    return __builtin_convertvector(Ints{bytes[K]...}, Floats);
  }

  /// `ToOdd` first cuts the fraction to 12 bits and sets the last if any that was cut is set. That
  /// fits a float exactly wherever a 16-bit format can tell, and keeps what its rounding needs.
  template <bool ToOdd>
  [[gnu::always_inline]] static Floats read_doubles(const std::byte* from) {
    using Bits = VectorType<std::uint64_t, 2 * Isa::bytes>;
    typename Bits::Aligned bits = *reinterpret_cast<const typename Bits::Unaligned*>(from);
    if constexpr (ToOdd) {
      constexpr std::uint64_t cut = (std::uint64_t{1} << 40) - 1;
      bits = (bits | ((bits & cut) + cut)) & ~cut;
    }
    return __builtin_convertvector(reinterpret_cast<Vector<double, 2 * Isa::bytes>>(bits), Floats);
  }

  /// Signed, since some instruction sets compare nothing else.
  [[gnu::always_inline]] static Ints magnitude_of(Words bits) {
    return reinterpret_cast<Ints>(bits & 0x7fffffffU);
  }

  [[gnu::always_inline]] static Words round_bf16(Floats value) {
    const auto bits = reinterpret_cast<Words>(value);
    const Words rounded = bits + 0x7fffU + ((bits >> 16) & 1U);
    return (magnitude_of(bits) > 0x7f800000 ? bits | 0x400000U : rounded) >> 16;
  }

  [[gnu::always_inline]] static Words round_f16(Floats value) {
    const auto bits = reinterpret_cast<Words>(value);
    const Ints magnitude = magnitude_of(bits);
    const auto normal = reinterpret_cast<Ints>(
        ((bits & 0x7fffffffU) - (112U << 23) + 0xfffU + ((bits >> 13) & 1U)) >> 13);
    // Next to 0.5, a float's last place is that of a subnormal f16, so the sum does the rounding.
    const Ints tiny =
        reinterpret_cast<Ints>(reinterpret_cast<Floats>(magnitude) + 0.5F) - (126 << 23);
    Ints result = magnitude < (113 << 23) ? tiny : normal;
    result = magnitude >= (143 << 23) ? Ints{} + 0x7c00 : result;
    result |= (magnitude > 0x7f800000) & 0x200;
    return reinterpret_cast<Words>(result) | ((bits >> 16) & 0x8000U);
  }

  [[gnu::always_inline]] static Floats widen_f16(Words bits) {
    const auto magnitude = reinterpret_cast<Ints>(bits & 0x7fffU);
    const Ints normal = ((magnitude << 13) + (112 << 23)) | ((magnitude >= 0x7c00) & 0x7f800000);
    const Floats tiny = __builtin_convertvector(magnitude, Floats) * 0x1p-24F;
    const Ints result = magnitude < 0x400 ? reinterpret_cast<Ints>(tiny) : normal;
    return reinterpret_cast<Floats>(reinterpret_cast<Words>(result) | ((bits & 0x8000U) << 16));
  }
};

}  // namespace restride::detail::cpu
