// The geometry of a copy between host and device.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/strides.hpp"

namespace restride::detail::transfer {

enum class Direction { upload, download };

/// The two sides of a copy. No axis has extent 1, no two can be merged, and they are sorted by the
/// host's stride, which is never negative, fastest first. Strides count bytes.
struct Crossing {
  Array host;
  Array device;
};

Crossing make_crossing(const Array& host, const Array& device);

/// Leaves out the axes along which an array is broadcast, so that each element appears once.
Array without_repeats(Array array);

/// An array of the same type and extents at `data`, without gaps and with its first axis fastest.
/// Broadcast axes stay so.
Array packed_like(const Array& array, void* data, Memory memory);

/// A crossing cut into boxes along the host's slowest axes, which keeps the host's runs whole.
class Chunks {
 public:
  /// No box has more than `capacity` distinct host elements.
  Chunks(const Crossing& whole, std::int64_t capacity);

  [[nodiscard]] std::int64_t size() const { return size_; }
  /// The box keeps the axes of the whole, so some may have extent 1.
  [[nodiscard]] Crossing operator[](std::int64_t index) const;

 private:
  Crossing whole_;
  std::array<std::int64_t, max_rank> steps_{};
  std::int64_t size_ = 1;
};

}  // namespace restride::detail::transfer
