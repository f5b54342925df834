// The kernels that gain from vectors of a whole line, for x86 processors with AVX-512's byte
// permutes. The others are AVX2's. isa_avx2.cpp says why a pragma sets the target.
#include "cpu/kernels/kernels.hpp"

#if defined(__x86_64__) && !defined(__HIP_DEVICE_COMPILE__)

#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx512bw,avx512vbmi"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx512bw,avx512vbmi")
#endif

#include "cpu/kernels/simd/shuffle.hpp"
#include "cpu/kernels/simd/through.hpp"

namespace restride::detail::cpu {
namespace {

struct Avx512 {
  static constexpr int bytes = 64;
  static constexpr int window_bytes = bytes;
  using Register = Vector<std::uint8_t, bytes>;

  static void store_streaming(std::byte* to, Register value) {
    _mm512_stream_si512(reinterpret_cast<__m512i*>(to), reinterpret_cast<__m512i>(value));
  }

  static void store_some(std::byte* to, Register value, std::uint64_t mask) {
    _mm512_mask_storeu_epi8(to, mask, reinterpret_cast<__m512i>(value));
  }

  static __m512i load_lanes(const std::byte* a, const std::byte* b, const std::byte* c,
                            const std::byte* d) {
    const __m512i first = _mm512_zextsi128_si512(load_lane(a));
    return _mm512_inserti32x4(
        _mm512_inserti32x4(_mm512_inserti32x4(first, load_lane(b), 1), load_lane(c), 2),
        load_lane(d), 3);
  }

  static __m512i load_lanes(const std::byte* low, const std::byte* high) {
    // The plain intrinsic draws a false warning from GCC 12.
    return _mm512_maskz_inserti64x4(0xff, _mm512_castsi256_si512(load_half(low)), load_half(high),
                                    1);
  }

  static Register pick(Register window, Register picks) {
    const auto indices = reinterpret_cast<__m512i>(picks);
    return reinterpret_cast<Register>(_mm512_maskz_permutexvar_epi8(
        ~_mm512_movepi8_mask(indices), indices, reinterpret_cast<__m512i>(window)));
  }

  /// The vector that starts `skip` bytes into the first of two.
  static Register join(Register first, Register second, std::int64_t skip) {
    return reinterpret_cast<Register>(_mm512_permutex2var_epi8(
        reinterpret_cast<__m512i>(first), _mm512_loadu_si512(counting.data() + skip),
        reinterpret_cast<__m512i>(second)));
  }

 private:
  static constexpr auto counting = [] {
    std::array<std::uint8_t, 2 * line_bytes> numbers{};
    for (int k = 0; k < 2 * line_bytes; ++k) numbers[k] = k;
    return numbers;
  }();

  static __m256i load_half(const std::byte* from) {
    return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from));
  }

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

const restride::detail::cpu::KernelSet& restride::detail::cpu::avx512_kernels() {
  static const KernelSet kernels = [] {
    KernelSet set = avx2_kernels();
    set.through = &select_through<Avx512>;
    set.shuffle = &shuffle<Avx512>;
    set.shuffle_bytes = set.window_bytes = Avx512::bytes;
    return set;
  }();
  return kernels;
}

#endif
