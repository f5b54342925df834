#include <algorithm>
#include <string>

#include <restride/array.hpp>
#include <restride/error.hpp>

#include "core/text.hpp"

namespace restride {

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

Array make_array(void* data, std::size_t element_size, Memory memory,
                 std::span<const std::int64_t> extents, std::span<const std::int64_t> strides) {
  Array array = make_array(data, Dtype::opaque, memory, extents, strides);
  array.element_size = element_size;
  return array;
}

}  // namespace restride
