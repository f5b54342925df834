#include "measure/patterns.hpp"

namespace restride::bench {
namespace {

/// The bits of a scalar that are random, and those that are set.
struct Masks {
  std::uint64_t keep;
  std::uint64_t set = 0;
};

bool is_float(Dtype dtype) { return detail::is_real(dtype) || detail::is_complex(dtype); }

Masks masks_for(Dtype from, Dtype to, std::size_t bits) {
  const std::uint64_t top = std::uint64_t{1} << (bits - 1);
  if (from == Dtype::boolean) return {1};
  if (to == Dtype::boolean) return {top / 2};  // Half are zero.
  if (!is_float(from)) return {to == Dtype::f16 && bits > 16 ? top + 0xFFFF : 2 * top - 1};
  // For a float, below 2 and down to f16's subnormals. For an integer, up to past the widest.
  const bool small = is_float(to);
  if (from == Dtype::f16) return {small ? 0xBFFFU : 0xFBFFU};
  if (from == Dtype::bf16) return small ? Masks{0x87FF, 0x3800} : Masks{0x9FFF, 0x4000};
  if (bits == 32) return small ? Masks{0x87FF'FFFF, 0x3800'0000} : Masks{0x9FFF'FFFF, 0x4000'0000};
  return small ? Masks{0x80FF'FFFF'FFFF'FFFF, 0x3F00'0000'0000'0000}
               : Masks{0x83FF'FFFF'FFFF'FFFF, 0x4000'0000'0000'0000};
}

}  // namespace

Pattern pattern_for(Dtype from, Dtype to, std::uint64_t seed) {
  const std::size_t bits = size_of(from) * (detail::is_complex(from) ? 4 : 8);
  Masks masks = masks_for(from, to, bits);
  for (std::size_t done = bits; done < 64; done *= 2) {
    masks = {masks.keep | masks.keep << done, masks.set | masks.set << done};
  }
  return {Pattern{seed}.word(0), masks.keep, masks.set};
}

}  // namespace restride::bench
