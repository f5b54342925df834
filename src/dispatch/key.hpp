// All that a call's checks and plan depend on, as a list of numbers.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include <restride/detail/call.hpp>

#include "core/problem.hpp"
#include "ops/operations.hpp"

namespace restride::detail {

/// Calls with equal keys differ only in their numbers, and in how far apart their operands lie. Any
/// call has a key, even one that will be refused.
class Key {
 public:
  /// `parts` is as in a `Request`.
  Key(const Executor& exec, const Call& call, const Options& options, std::int64_t parts = 1) {
    std::uint64_t* next = words_.data();
    const auto put = [&](auto value) { *next++ = static_cast<std::uint64_t>(value); };
    const auto pair = [](auto high, auto low) {
      return static_cast<std::uint64_t>(high) << 32U | static_cast<std::uint32_t>(low);
    };
    const auto kind_of = [&](const Array& array) {
      return pair(array.dtype, array.element_size) ^ array.element_size >> 32U << 40U;
    };
    put(exec.on_device() ? reinterpret_cast<std::uintptr_t>(&exec.gpu()) : exec.concurrency());
    put(pair(parts, static_cast<int>(call.verb) << 4U | call.count));
    for (const Array& array : call.operands()) {
      const unsigned place = reinterpret_cast<std::uintptr_t>(array.data) % sector_bytes << 3U |
                             (array.data == nullptr ? 4U : 0U) |
                             (array.data == call.dst().data ? 2U : 0U) |
                             (array.read_only ? 1U : 0U);
      put(pair(array.rank,
               static_cast<unsigned>(array.memory) << 16U | factor_class(array) << 8U | place));
      put(kind_of(array));
      put(array.stride_unit);
      for (int k = 0; k < std::min(array.rank, max_rank); ++k) {
        put(array.extents[k]);
        put(array.strides[k]);
      }
    }
    if (call.inputs().empty()) put(kind_of(call.arrays[src_operand]));
    if (has_overrides(options)) {
      put(pair(options.kernel, options.access));
      put(pair(options.tile.src, options.tile.dst));
      put(pair(options.teams, options.team_size));
    }
    size_ = next - words_.data();
  }

  [[nodiscard]] std::span<const std::uint64_t> words() const { return {words_.data(), size_}; }

  /// Its high bits depend on every word.
  [[nodiscard]] std::uint64_t hash() const {
    std::uint64_t sum = 0;
    for (const std::uint64_t word : words()) sum = std::rotl(sum, 11) + word;
    return (sum ^ sum >> 32U) * 0x9e3779b97f4a7c15U;
  }

 private:
  std::array<std::uint64_t, 6 + max_operands*(3 + 2 * max_rank)> words_;
  std::size_t size_;
};

}  // namespace restride::detail
