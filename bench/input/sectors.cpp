#include "input/sectors.hpp"

#include <array>
#include <cstdlib>
#include <vector>

namespace restride::bench {
namespace {

constexpr std::int64_t sector = 32;

struct Count {
  std::int64_t touched = 0;
  std::int64_t full = 0;
  std::int64_t head = 0;  ///< The bytes in use of the first sector,
  std::int64_t tail = 0;  ///< and of the last.
};

/// Some bytes of memory, counted for each place within a sector at which they could start.
struct Footprint {
  std::int64_t span = 0;
  std::array<Count, sector> at{};
};

/// `b` starts `distance` bytes after `a` does, which is past its end.
Footprint joined(const Footprint& a, const Footprint& b, std::int64_t distance) {
  Footprint both{distance + b.span};
  for (std::int64_t start = 0; start < sector; ++start) {
    const Count& x = a.at[start];
    const Count& y = b.at[(start + distance) % sector];
    Count& sum = both.at[start] = {x.touched + y.touched, x.full + y.full, x.head, y.tail};
    if ((start + a.span - 1) / sector != (start + distance) / sector) continue;
    const std::int64_t shared = x.tail + y.head;
    --sum.touched;
    if (shared == sector) ++sum.full;
    if (x.touched == 1) sum.head = shared;
    if (y.touched == 1) sum.tail = shared;
  }
  return both;
}

Footprint repeated(const Footprint& one, std::int64_t count, std::int64_t stride) {
  if (count == 1) return one;
  const Footprint half = repeated(one, count / 2, stride);
  const Footprint even = joined(half, half, count / 2 * stride);
  return count % 2 == 0 ? even : joined(even, one, (count - 1) * stride);
}

struct Axis {
  std::int64_t extent;
  std::int64_t stride;  ///< In bytes.
};

Count count_sectors(const Layout& layout, const Extents& shape) {
  const auto size = static_cast<std::int64_t>(size_of(layout.dtype));
  const Extents strides = layout.strides();
  std::int64_t lowest = layout.first_byte();
  std::int64_t span = size;
  std::vector<Axis> axes{{size, 1}};
  for (const std::int64_t k : order_of(strides)) {
    const std::int64_t stride = std::abs(strides[k]) * size;
    const std::int64_t reach = (shape[k] - 1) * stride;
    if (reach == 0) continue;
    if (strides[k] < 0) lowest -= reach;
    Axis& last = axes.back();
    if (stride % last.stride == 0 && stride <= last.extent * last.stride) {
      last.extent += reach / last.stride;  // It continues the last axis, or slides along it.
    } else if (stride >= span) {
      axes.push_back({shape[k], stride});
    } else {
      axes = {{span + reach, 1}};
    }
    span += reach;
  }
  Footprint footprint{1};
  footprint.at.fill({1, 0, 1, 1});
  for (const Axis& axis : axes) footprint = repeated(footprint, axis.extent, axis.stride);
  return footprint.at[lowest % sector];
}

}  // namespace

std::int64_t sector_bytes(const Case& work) {
  const Count written = count_sectors(work.dst(), work.shape);
  std::int64_t sectors = 2 * written.touched - written.full;
  for (const Layout& input : work.inputs()) sectors += count_sectors(input, work.shape).touched;
  return sectors * sector;
}

}  // namespace restride::bench
