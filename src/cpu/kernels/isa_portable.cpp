// The vector kernels for any processor of the target architecture.
#ifdef __SSE2__
#include <emmintrin.h>
#endif
#ifdef __aarch64__
#include <arm_neon.h>
#endif

#include "cpu/kernels/simd/kernel_set.hpp"

namespace restride::detail::cpu {
namespace {

struct Portable {
  static constexpr int bytes = 16;

#ifdef __aarch64__
  // Every 64-bit Arm processor has these conversions, and table lookups.
  static constexpr bool converts_f16 = true;

  static Vector<float, bytes> read_f16(const std::byte* from) {
    float16x4_t halves;
    std::memcpy(&halves, from, sizeof(halves));
    return reinterpret_cast<Vector<float, bytes>>(vcvt_f32_f16(halves));
  }

  static Vector<std::uint16_t, bytes> narrow_f16(Vector<float, bytes> first,
                                                 Vector<float, bytes> second) {
    return reinterpret_cast<Vector<std::uint16_t, bytes>>(vcvt_high_f16_f32(
        vcvt_f16_f32(reinterpret_cast<float32x4_t>(first)), reinterpret_cast<float32x4_t>(second)));
  }

  static constexpr int window_bytes = bytes;
  using Lane = Vector<std::uint8_t, bytes>;
  static Lane pick(Lane window, Lane picks) {
    return reinterpret_cast<Lane>(
        vqtbl1q_u8(reinterpret_cast<uint8x16_t>(window), reinterpret_cast<uint8x16_t>(picks)));
  }
#else
  static constexpr bool converts_f16 = false;
  static constexpr int window_bytes = 0;
#endif

#ifdef __SSE2__
  static void store_streaming(std::byte* to, Vector<std::uint8_t, bytes> value) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to), reinterpret_cast<__m128i>(value));
  }
  static void drain() { _mm_sfence(); }
#else
  // Whole lines written in order are what other processors look for to skip the read themselves.
  static void store_streaming(std::byte* to, Vector<std::uint8_t, bytes> value) {
    std::memcpy(to, &value, bytes);
  }
  static void drain() {}
#endif
};

}  // namespace

const KernelSet& portable_kernels() { return kernel_set<Portable>; }

const KernelSet& kernels_for([[maybe_unused]] Isa isa) {
#if defined(__x86_64__) && !defined(__HIP_DEVICE_COMPILE__)
  if (isa != Isa::portable) return isa == Isa::avx2 ? avx2_kernels() : avx512_kernels();
#endif
  return portable_kernels();
}

}  // namespace restride::detail::cpu
