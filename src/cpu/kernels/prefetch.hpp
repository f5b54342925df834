// A core reaches memory speed only while it keeps reads in flight, and the hardware can't predict
// short runs. So a walk lists what its next step reads, and the kernels of the present step ask for
// it at an even pace: a burst would fill the miss queue and stall.
//
// GCC takes a function that only prefetches for one without effect, and drops its calls. Such
// functions must be `always_inline`.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "cpu/plan/limits.hpp"

namespace restride::detail::cpu {

/// A few lines, asked for together to share the bookkeeping.
struct Stretch {
  static constexpr std::int64_t max_bytes = 4 * line_bytes;

  const std::byte* start;
  std::int64_t bytes;

  /// Five probes reach every line at any alignment. They aim at the second-level cache, since rows
  /// a power of two apart would evict each other from the first.
  [[gnu::always_inline]] void prefetch() const {
    const std::int64_t step = bytes >> 2;
    __builtin_prefetch(start, 0, 2);
    __builtin_prefetch(start + step, 0, 2);
    __builtin_prefetch(start + 2 * step, 0, 2);
    __builtin_prefetch(start + 3 * step, 0, 2);
    __builtin_prefetch(start + bytes - 1, 0, 2);
  }
};

/// Kernels work on a local copy, which stays in registers.
class Prefetcher {
 public:
  Prefetcher() = default;

  /// Spreads the stretches, at least one, over `work` bytes of calls to `advance`.
  Prefetcher(std::span<const Stretch> stretches, std::int64_t work)
      : next_(stretches.data()),
        end_(next_ + stretches.size()),
        interval_(work / std::ssize(stretches)),
        until_next_(0) {}

  void advance(std::int64_t bytes) {
    until_next_ -= bytes;
    while (until_next_ < 0) [[unlikely]] {
        next_->prefetch();
        until_next_ = ++next_ == end_ ? never : until_next_ + interval_;
      }
  }

  void finish() {
    for (; next_ != end_; ++next_) next_->prefetch();
    until_next_ = never;
  }

 private:
  static constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

  const Stretch* next_ = nullptr;
  const Stretch* end_ = nullptr;
  std::int64_t interval_ = 0;
  std::int64_t until_next_ = never;
};

/// Bytes at an offset from some address.
struct ByteRange {
  std::int64_t start;
  std::int64_t bytes;
};

/// What exceeds its capacity is left to the hardware.
template <std::size_t Capacity>
class PrefetchList {
 public:
  static constexpr std::int64_t capacity = Capacity;

  [[nodiscard]] std::size_t size() const { return count_; }
  void truncate(std::size_t size) { count_ = size; }

  /// Moves the stretches from `first` up to `end` by so many bytes.
  void move(std::size_t first, std::size_t end, std::int64_t bytes) {
    for (std::size_t k = first; k < end; ++k) stretches_[k].start += bytes;
  }

  void add(const std::byte* start, std::int64_t bytes) {
    const ByteRange whole{0, bytes};
    add_each(start, {&whole, 1}, 0);
  }

  /// Each range is made longer by `extra` bytes.
  void add_each(const std::byte* base, std::span<const ByteRange> ranges, std::int64_t extra) {
    std::size_t count = count_;
    for (const ByteRange& range : ranges) {
      const std::byte* start = base + range.start;
      const std::int64_t bytes = range.bytes + extra;
      for (std::int64_t at = 0; at < bytes && count < Capacity; at += Stretch::max_bytes) {
        stretches_[count++] = {start + at, std::min(bytes - at, Stretch::max_bytes)};
      }
    }
    count_ = count;
  }

  [[nodiscard]] Prefetcher spread_over(std::int64_t work) const {
    return count_ > 0 ? Prefetcher({stretches_.data(), count_}, work) : Prefetcher();
  }

 private:
  std::array<Stretch, Capacity> stretches_;
  std::size_t count_ = 0;
};

}  // namespace restride::detail::cpu
