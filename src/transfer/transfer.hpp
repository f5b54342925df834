// What a device's copy engine moves in one request.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "transfer/crossing.hpp"

namespace restride::detail::transfer {

/// CUDA's limit on a pitch.
inline constexpr std::size_t greatest_pitch = std::numeric_limits<std::int32_t>::max();

/// Equally spaced planes of equally spaced rows of bytes on the host, which all lie end to end on
/// the device.
struct Transfer {
  std::byte* host;
  std::byte* device;
  std::size_t row_bytes;
  std::size_t rows;
  std::size_t host_pitch;
  std::size_t planes = 1;
  std::size_t pitches_in_plane = 1;  ///< From one plane to the next, on the host.

  [[nodiscard]] std::size_t bytes() const { return row_bytes * rows * planes; }
  /// Rows are counted through all the planes.
  [[nodiscard]] std::byte* host_row(std::size_t row) const {
    return host + (row / rows * pitches_in_plane + row % rows) * host_pitch;
  }
};

/// A host array, sorted as in a `Crossing`, beside its packed image at `device`.
inline Crossing with_packed_image(const Array& host, void* device) {
  const Array distinct = without_repeats(host);
  return make_crossing(distinct, packed_like(distinct, device, Memory::device));
}

/// The request for the fastest axes of such a pair. Without unit stride, a row is one element.
inline Transfer first_transfer(const Crossing& image) {
  const Array& host = image.host;
  const bool run = host.rank > 0 && host.strides[0] == element_bytes(host);
  const int across = run ? 1 : 0;
  const std::size_t row_bytes = host.element_size * (run ? host.extents[0] : 1);
  Transfer transfer{static_cast<std::byte*>(host.data), static_cast<std::byte*>(image.device.data),
                    row_bytes, 1, row_bytes};
  if (across < host.rank) {
    transfer.rows = host.extents[across];
    transfer.host_pitch = host.strides[across];
  }
  if (across + 1 < host.rank) {
    const std::size_t plane = host.strides[across + 1];
    const std::size_t pitches = plane / transfer.host_pitch;
    if (plane % transfer.host_pitch == 0 && pitches >= transfer.rows && plane <= greatest_pitch) {
      transfer.planes = host.extents[across + 1];
      transfer.pitches_in_plane = pitches;
    }
  }
  return transfer;
}

/// Calls `visit` with each request that it takes to move all of `host`.
template <class Visit>
void for_each_transfer(const Array& host, void* device, const Visit& visit) {
  const Crossing image = with_packed_image(host, device);
  const Transfer first = first_transfer(image);
  const Chunks boxes(image, static_cast<std::int64_t>(first.bytes() / host.element_size));
  for (std::int64_t i = 0; i < boxes.size(); ++i) visit(first_transfer(boxes[i]));
}

}  // namespace restride::detail::transfer
