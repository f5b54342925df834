#include <algorithm>
#include <string>

#include <restride/array.hpp>
#include <restride/error.hpp>

#include "core/text.hpp"

namespace restride {

std::string_view to_string(Dtype dtype) {
  switch (dtype) {
    case Dtype::u8:
      return "u8";
    case Dtype::f16:
      return "f16";
    case Dtype::bf16:
      return "bf16";
    case Dtype::i32:
      return "i32";
    case Dtype::f32:
      return "f32";
    case Dtype::i64:
      return "i64";
    case Dtype::f64:
      return "f64";
    case Dtype::c64:
      return "c64";
    case Dtype::c128:
      return "c128";
    default:
      return "opaque";
  }
}

std::string_view to_string(Memory memory) {
  switch (memory) {
    case Memory::pinned:
      return "pinned";
    case Memory::device:
      return "device";
    case Memory::managed:
      return "managed";
    default:
      return "host";
  }
}

Array make_array(void* data, Dtype dtype, Memory memory, std::span<const std::int64_t> extents,
                 std::span<const std::int64_t> strides) {
  using detail::fail, detail::List;
  if (extents.size() != strides.size()) {
    fail("extents ", List{extents}, " and strides ", List{strides}, " differ in length");
  }
  if (extents.size() > max_rank) {
    fail("extents ", List{extents}, " have rank ", extents.size(), "; the limit is ", max_rank);
  }
  Array array;
  array.data = data;
  array.dtype = dtype;
  array.element_size = size_of(dtype);
  array.memory = memory;
  array.rank = static_cast<int>(extents.size());
  std::copy(extents.begin(), extents.end(), array.extents.begin());
  std::copy(strides.begin(), strides.end(), array.strides.begin());
  return array;
}

}  // namespace restride
