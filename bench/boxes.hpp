// The entries of a benchmark's batch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <native/nest.hpp>

#include "operands.hpp"

namespace restride::bench {

using restride_native::Box;

/// Boxes within one allocation. Those of a mesh have the axes x, y, z and field, and come in the
/// order of their destinations, x fastest.
struct Boxes {
  Dtype dst_type = Dtype::f64;
  Dtype src_type = Dtype::f64;
  bool adds = false;  ///< Each source is added to its destination.
  std::int64_t bytes = 0;
  std::vector<Box> list = {};

  /// Makes room for an array, and returns its place.
  std::int64_t allocate(std::int64_t size) {
    constexpr std::int64_t alignment = 256;
    const std::int64_t place = bytes;
    bytes += (size + alignment - 1) / alignment * alignment;
    return place;
  }

  [[nodiscard]] Array dst(const Box& box, std::byte* base, Place place) const {
    return array(base + box.dst, dst_type, place, box.nest, box.nest.dst);
  }
  [[nodiscard]] Array src(const Box& box, std::byte* base, Place place) const {
    return array(base + box.src, src_type, place, box.nest, box.nest.src);
  }

 private:
  static Array array(std::byte* data, Dtype type, Place place, const Nest& nest,
                     const std::int64_t* strides) {
    const auto rank = static_cast<std::size_t>(nest.rank);
    return make_array(data, type, place == Place::host ? Memory::host : Memory::device,
                      {nest.extent, rank}, {strides, rank});
  }
};

}  // namespace restride::bench
