#include "transfer/crossing.hpp"

#include <algorithm>
#include <numeric>

#include "core/integers.hpp"

namespace restride::detail::transfer {
namespace {

/// Cuts at multiples of this many elements keep each box as well aligned as the whole.
constexpr std::int64_t preferred_cut = 32;

void narrow(Array& array, int axis, std::int64_t first, std::int64_t extent) {
  const auto element = static_cast<std::int64_t>(array.element_size);
  array.data = static_cast<std::byte*>(array.data) + first * array.strides[axis] * element;
  array.extents[axis] = extent;
}

bool continues_last_axis(const Array& sorted, std::int64_t stride) {
  const int last = sorted.rank - 1;
  return last >= 0 && stride == sorted.strides[last] * sorted.extents[last];
}

void append_axis(Array& sorted, const Array& from, int axis, bool merge) {
  if (merge) {
    sorted.extents[sorted.rank - 1] *= from.extents[axis];
  } else {
    sorted.extents[sorted.rank] = from.extents[axis];
    sorted.strides[sorted.rank++] = from.strides[axis];
  }
}

}  // namespace

Crossing make_crossing(const Array& host, const Array& device) {
  std::array<int, max_rank> order{};
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](int a, int b) { return host.strides[a] < host.strides[b]; });

  Crossing sorted{host, device};
  sorted.host.rank = sorted.device.rank = 0;
  for (const int axis : order) {
    if (axis >= host.rank || host.extents[axis] == 1) continue;
    const bool merge = continues_last_axis(sorted.host, host.strides[axis]) &&
                       continues_last_axis(sorted.device, device.strides[axis]);
    append_axis(sorted.host, host, axis, merge);
    append_axis(sorted.device, device, axis, merge);
  }
  return sorted;
}

Array without_repeats(Array array) {
  for (int axis = 0; axis < array.rank; ++axis) {
    if (array.strides[axis] == 0) array.extents[axis] = 1;
  }
  return array;
}

std::int64_t element_count(const Array& array) {
  std::int64_t count = 1;
  for (int axis = 0; axis < array.rank; ++axis) count *= array.extents[axis];
  return count;
}

Array packed_like(const Array& array, void* data, Memory memory) {
  Array packed = array;
  packed.data = data;
  packed.memory = memory;
  packed.read_only = false;
  std::int64_t stride = 1;
  for (int axis = 0; axis < array.rank; ++axis) {
    if (array.strides[axis] == 0) continue;
    packed.strides[axis] = stride;
    stride *= array.extents[axis];
  }
  return packed;
}

Chunks::Chunks(const Crossing& whole, std::int64_t capacity) : whole_(whole) {
  std::int64_t room = capacity;
  for (int axis = 0; axis < whole.host.rank; ++axis) {
    const std::int64_t extent = whole.host.extents[axis];
    steps_[axis] = extent;
    if (whole.host.strides[axis] == 0) continue;
    if (extent <= room) {
      room /= extent;
    } else {
      steps_[axis] = room > preferred_cut ? room - room % preferred_cut : room;
      room = 1;
    }
    size_ *= ceil_div(extent, steps_[axis]);
  }
}

Crossing Chunks::operator[](std::int64_t index) const {
  Crossing box = whole_;
  for (int axis = 0; axis < box.host.rank; ++axis) {
    const std::int64_t whole = whole_.host.extents[axis];
    const std::int64_t count = ceil_div(whole, steps_[axis]);
    const std::int64_t first = index % count * steps_[axis];
    const std::int64_t extent = std::min(steps_[axis], whole - first);
    narrow(box.host, axis, first, extent);
    narrow(box.device, axis, first, extent);
    index /= count;
  }
  return box;
}

}  // namespace restride::detail::transfer
