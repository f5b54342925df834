// Reads a pack's worth of words from any address, and never past the ends of the array.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/integers.hpp"
#include "gpu/common/primitives.hpp"
#include "gpu/common/source.hpp"

namespace restride::detail {

/// `Count` adjacent words. Loading and using them are two steps, so that a thread can issue all its
/// loads before it waits for the first.
template <class W, int Count>
class Fetch {
 public:
  using Words = Bits<sizeof(W) * Count>;

  /// `aligned` promises words that are within the array and aligned for the widest access.
  /// Otherwise, words outside the array read as zero.
  RESTRIDE_FUNCTION void start(const Source& source, std::int64_t offset, bool aligned) {
    if (aligned) {
      if constexpr (sizeof(W) * Count < 4) {
        bits_.at[0] = load<Word<sizeof(W) * Count>>(source.data + offset);
      } else {
        bits_ = load<Words>(source.data + offset);
      }
      return;
    }
    // Narrow words come in the aligned 32-bit units that cover them, and are shifted later.
    if constexpr (narrow) {
      const int lead = (low_bits(source.data, 4) + static_cast<int>(offset & 3)) & 3;
      shift_ = 8 * lead;
      offset -= lead;
    }
    const std::byte* from = source.data + offset;
    if (offset >= source.begin && offset + reach <= source.end) {
      read([&](int at) { return load<Unit>(from + at); });
      return;
    }
    // A short row that is broadcast sends most warps this way, so no load waits for another.
    const int first = within_reach(source.begin - offset);
    const int last = within_reach(source.end - offset);
    read([&](int at) { return load_within(from, at, first, last); });
  }

  [[nodiscard]] RESTRIDE_FUNCTION Words finish() const {
    Words result = bits_;
    if constexpr (narrow) {
      RESTRIDE_UNROLL
      for (int k = 0; k < Words::size; ++k) {
        const std::uint32_t high = k + 1 < Words::size ? bits_.at[k + 1] : spill_;
        result.at[k] = shift_down(bits_.at[k], high, shift_);
      }
    }
    return result;
  }

 private:
  static constexpr int bytes = sizeof(Words);
  static constexpr bool narrow = sizeof(W) < 4;
  using Unit = Word<narrow ? 4 : sizeof(W)>;
  static constexpr int unit = sizeof(Unit);
  static constexpr int reach = bytes + (narrow ? unit : 0);

  template <class Load>
  RESTRIDE_FUNCTION void read(const Load& unit_at) {
    RESTRIDE_UNROLL
    for (int k = 0; k < bytes / unit; ++k) set(bits_, k, unit_at(k * unit));
    if constexpr (narrow) spill_ = unit_at(bytes);
  }

  static RESTRIDE_FUNCTION int within_reach(std::int64_t at) {
    return at < 0 ? 0 : static_cast<int>(least<std::int64_t>(at, reach));
  }

  /// The unit at `at`, with only its words from `first` up to `last`.
  static RESTRIDE_FUNCTION Unit load_within(const std::byte* from, int at, int first, int last) {
    Unit value{};
    if constexpr (narrow) {
      RESTRIDE_UNROLL
      for (int k = 0; k < unit; k += sizeof(W)) {
        if (at + k >= first && at + k < last) value |= Unit{load<W>(from + at + k)} << (8 * k);
      }
    } else if (at >= first && at < last) {
      value = load<Unit>(from + at);
    }
    return value;
  }

  Words bits_{};
  std::uint32_t spill_ = 0;
  int shift_ = 0;
};

}  // namespace restride::detail
