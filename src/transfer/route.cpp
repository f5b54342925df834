#include "transfer/route.hpp"

#include <algorithm>
#include <cstddef>

#include "transfer/transfer.hpp"

namespace restride::detail::transfer {
namespace {

constexpr std::size_t kib = 1024;

/// The copy engine pays for each row and for each request; shorter ones leave the link idle.
constexpr std::size_t least_row_bytes = kib;
constexpr std::size_t least_request_bytes = 512 * kib;

/// Up to this size, handing work from one queue to another takes longer than the bytes do.
constexpr std::size_t most_mapped_bytes = 256 * kib;

/// A kernel's every store to the host crosses the link as a packet, however few bytes it has.
constexpr std::size_t least_stored_bytes = 32;

/// The driver moves pageable memory through a pinned buffer with one thread. Several threads are
/// faster, given enough work to pay for waking them.
constexpr int least_bouncing_threads = 4;
constexpr std::size_t least_bounced_bytes = 4096 * kib;

bool suits_copy_engine(const Transfer& first, std::size_t bytes) {
  if (first.row_bytes == bytes) return true;
  return first.row_bytes >= least_row_bytes && first.host_pitch >= first.row_bytes &&
         first.host_pitch <= greatest_pitch &&
         first.row_bytes * first.rows >= std::min(bytes, least_request_bytes);
}

bool is_one_run(const Crossing& crossing) {
  const auto& [host, device] = crossing;
  const auto dense = [](const Array& side) {
    return !is_scaled(side) &&
           (side.rank == 0 || (side.rank == 1 && side.strides[0] == element_bytes(side)));
  };
  return host.dtype == device.dtype && dense(host) && dense(device);
}

}  // namespace

Route choose_route(const Crossing& crossing, Direction direction, int host_threads,
                   bool needs_kernel) {
  const Array& host = crossing.host;
  const bool pinned = host.memory == Memory::pinned;
  const Crossing image = with_packed_image(host, nullptr);
  const std::size_t bytes = element_count(image.host) * host.element_size;

  if (!pinned && host_threads >= least_bouncing_threads && bytes >= least_bounced_bytes) {
    return Route::bounced;
  }
  if (is_one_run(crossing) && !needs_kernel) return Route::plain;
  if (pinned && bytes <= most_mapped_bytes) return Route::mapped;
  // The driver fills pageable rows at a quarter of its speed for one dense run.
  const Transfer first = first_transfer(image);
  if (!pinned && direction == Direction::download && first.rows > 1) return Route::bounced;
  if (suits_copy_engine(first, bytes)) return Route::staged;
  const bool scatters = direction == Direction::download && first.row_bytes < least_stored_bytes;
  return !pinned || scatters ? Route::bounced : Route::mapped;
}

}  // namespace restride::detail::transfer
