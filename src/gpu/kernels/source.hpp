// Reads a pack's worth of words from any address, and never past the ends of the array.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpu/kernels/primitives.hpp"

namespace restride::detail {

struct Source {
  const std::byte* data = nullptr;
  std::int64_t span = 0;
};

inline Source source_of(const Problem& problem, const Pointers& pointers, int operand) {
  if (operand >= problem.operands()) return {};
  return {pointers[operand], problem.span(operand)};
}

/// `Count` adjacent words. Loading and using them are two steps, so that a thread can issue all its
/// loads before it waits for the first.
template <class W, int Count>
class Fetch {
 public:
  static constexpr int bytes = sizeof(W) * Count;

  /// `aligned` promises words that are within the array and aligned for the widest access.
  /// Otherwise, words outside the array read as zero.
  RESTRIDE_FUNCTION void start(const Source& source, std::int64_t offset, bool aligned) {
    if (aligned) {
      bits_ = load<Bits<bytes>>(source.data + offset);
      return;
    }
    // Narrow words come in the aligned 32-bit units that cover them, and are shifted later.
    if constexpr (narrow) {
      const int lead = (low_bits(source.data, 4) + static_cast<int>(offset & 3)) & 3;
      shift_ = 8 * lead;
      offset -= lead;
    }
    if (offset >= 0 && offset + bytes + (narrow ? 4 : 0) <= source.span) {
      read([&](int at) { return load<Unit>(source.data + offset + at); });
    } else {
      read([&](int at) { return load_within(source, offset + at); });
    }
  }

  [[nodiscard]] RESTRIDE_FUNCTION Bits<bytes> finish() const {
    Bits<bytes> result = bits_;
    if constexpr (narrow) {
      RESTRIDE_UNROLL
      for (int k = 0; k < Bits<bytes>::size; ++k) {
        const std::uint32_t high = k + 1 < Bits<bytes>::size ? bits_.at[k + 1] : spill_;
        result.at[k] = shift_down(bits_.at[k], high, shift_);
      }
    }
    return result;
  }

 private:
  static constexpr bool narrow = sizeof(W) < 4;
  using Unit = Word<narrow ? 4 : sizeof(W)>;
  static constexpr int unit = sizeof(Unit);

  template <class Load>
  RESTRIDE_FUNCTION void read(const Load& unit_at) {
    RESTRIDE_UNROLL
    for (int k = 0; k < bytes / unit; ++k) set(bits_, k, unit_at(k * unit));
    if constexpr (narrow) spill_ = unit_at(bytes);
  }

  static RESTRIDE_FUNCTION Unit load_within(const Source& source, std::int64_t offset) {
    Unit value{};
    if constexpr (narrow) {
      RESTRIDE_NO_UNROLL
      for (int at = 0; at < unit; at += sizeof(W)) {
        if (offset + at < 0 || offset + at >= source.span) continue;
        value |= Unit{load<W>(source.data + offset + at)} << (8 * at);
      }
    } else if (offset >= 0 && offset < source.span) {
      value = load<Unit>(source.data + offset);
    }
    return value;
  }

  Bits<bytes> bits_{};
  std::uint32_t spill_ = 0;
  int shift_ = 0;
};

}  // namespace restride::detail
