// The vector kernels for x86 processors with AVX2 and F16C, chosen at run time.
//
// A pragma sets the target, not a compiler flag: under a flag, inline functions of shared headers
// would be compiled for AVX2 too, and the linker could hand those copies to every caller.
#include "cpu/kernels/kernels.hpp"

#if defined(__x86_64__) && !defined(__HIP_DEVICE_COMPILE__)

#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,f16c"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx2,f16c")
#endif

#include "cpu/kernels/simd/kernel_set.hpp"

namespace restride::detail::cpu {
namespace {

struct Avx2 {
  static constexpr int bytes = 32;
  static constexpr bool converts_f16 = true;
  static constexpr int window_bytes = 16;
  using Register = Vector<std::uint8_t, bytes>;

  static void store_streaming(std::byte* to, Register value) {
    _mm256_stream_si256(reinterpret_cast<__m256i*>(to), reinterpret_cast<__m256i>(value));
  }

  static void drain() { _mm_sfence(); }

  static __m256i load_lanes(const std::byte* low, const std::byte* high) {
    return _mm256_inserti128_si256(_mm256_castsi128_si256(load_lane(low)), load_lane(high), 1);
  }

  static void store_lane(std::byte* to, Register value, std::int64_t lane) {
    const auto both = reinterpret_cast<__m256i>(value);
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to),
                     lane == 0 ? _mm256_castsi256_si128(both) : _mm256_extracti128_si256(both, 1));
  }

  static Register pick(Register windows, Register picks) {
    return reinterpret_cast<Register>(
        _mm256_shuffle_epi8(reinterpret_cast<__m256i>(windows), reinterpret_cast<__m256i>(picks)));
  }

  static __m256 read_f16(const std::byte* from) { return _mm256_cvtph_ps(load_lane(from)); }

  static Vector<std::uint16_t, bytes> narrow_f16(__m256 first, __m256 second) {
    return reinterpret_cast<Vector<std::uint16_t, bytes>>(
        _mm256_set_m128i(_mm256_cvtps_ph(second, _MM_FROUND_TO_NEAREST_INT),
                         _mm256_cvtps_ph(first, _MM_FROUND_TO_NEAREST_INT)));
  }

 private:
  static __m128i load_lane(const std::byte* from) {
    return _mm_loadu_si128(reinterpret_cast<const __m128i*>(from));
  }
};

}  // namespace
}  // namespace restride::detail::cpu

#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

const restride::detail::cpu::KernelSet& restride::detail::cpu::avx2_kernels() {
  return kernel_set<Avx2>;
}

#endif
