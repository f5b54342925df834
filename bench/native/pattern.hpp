// Seeded test data, the same on the host and on the device.
#pragma once

#include <cstdint>

#if defined(__CUDACC__) || defined(__HIPCC__)
#define RESTRIDE_NATIVE_ANYWHERE __host__ __device__
#else
#define RESTRIDE_NATIVE_ANYWHERE
#endif

namespace restride_native {

/// Random 64-bit words, of which the bits outside `keep` are cleared and those in `set` are set.
/// Those in `flip` are then inverted.
struct Pattern {
  std::uint64_t seed = 0;
  std::uint64_t keep = ~std::uint64_t{0};
  std::uint64_t set = 0;
  std::uint64_t flip = 0;

  /// SplitMix64, which gives any word without the ones before it.
  [[nodiscard]] RESTRIDE_NATIVE_ANYWHERE std::uint64_t word(std::uint64_t index) const {
    std::uint64_t x = seed + (index + 1) * 0x9E3779B97F4A7C15U;
    x = (x ^ (x >> 30U)) * 0xBF58476D1CE4E5B9U;
    x = (x ^ (x >> 27U)) * 0x94D049BB133111EBU;
    return (((x ^ (x >> 31U)) & keep) | set) ^ flip;
  }
};

}  // namespace restride_native
