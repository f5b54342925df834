// The vector kernels for any processor of the target architecture.
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "cpu/kernels/simd/kernel_set.hpp"

namespace restride::detail::cpu {
namespace {

struct Portable {
  static constexpr int bytes = 16;
  static constexpr bool converts_f16 = false;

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

}  // namespace restride::detail::cpu
