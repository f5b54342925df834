#include "transfer/crossing.hpp"

#include <algorithm>
#include <vector>

#include <restride/detail/adapt.hpp>

#include "core/integers.hpp"
#include "core/simplify.hpp"

namespace restride::detail::transfer {
namespace {

/// Cuts at multiples of this many elements keep each box as well aligned as the whole.
constexpr std::int64_t preferred_cut = 32;

void narrow(Array& array, int axis, std::int64_t first, std::int64_t extent) {
  array.data = static_cast<std::byte*>(array.data) + first * array.strides[axis];
  array.extents[axis] = extent;
}

}  // namespace

Crossing make_crossing(const Array& host, const Array& device) {
  std::vector<int> reversed;
  for (int k = 0; k < host.rank; ++k) {
    if (byte_stride(host, k) < 0) reversed.push_back(k);
  }
  Crossing sorted{flip(host, reversed), flip(device, reversed)};
  std::array<Axis, max_rank> axes;
  for (int k = 0; k < host.rank; ++k) {
    axes[k] = {host.extents[k], {byte_stride(sorted.host, k), byte_stride(sorted.device, k)}};
  }
  sorted.host.stride_unit = sorted.device.stride_unit = 1;
  sorted.host.rank = sorted.device.rank = sort_and_merge(std::span(axes).first(host.rank));
  for (int k = 0; k < sorted.host.rank; ++k) {
    sorted.host.extents[k] = sorted.device.extents[k] = axes[k].extent;
    sorted.host.strides[k] = axes[k].stride[0];
    sorted.device.strides[k] = axes[k].stride[1];
  }
  return sorted;
}

Array without_repeats(Array array) {
  for (int axis = 0; axis < array.rank; ++axis) {
    if (array.strides[axis] == 0) array.extents[axis] = 1;
  }
  return array;
}

Array packed_like(const Array& array, void* data, Memory memory) {
  Array packed = array;
  packed.data = data;
  packed.memory = memory;
  packed.read_only = false;
  std::int64_t stride = element_bytes(array);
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
