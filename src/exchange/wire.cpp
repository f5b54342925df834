#include "exchange/wire.hpp"

#include <algorithm>
#include <numeric>

#include "core/simplify.hpp"

namespace restride::detail::exchange {

std::int64_t bytes_of(const Patch& patch, ElementType type) {
  const Indices extents = patch.extents();
  return std::accumulate(extents.begin(), extents.end(), type.size, std::multiplies<>());
}

ElementType Wire::type_of(const Patch& patch) const {
  const auto& [types, scaled] = directory_.fields().at(patch.field);
  const Side source = moves_.source();
  const bool converts = scaled[source] || types[moves_.target()].size < types[source].size;
  return types[converts && !moves_.folds() ? moves_.target() : source];
}

Side Wire::order_of(std::span<const Patch> boxes) const {
  const auto are_contiguous = [&](Side side) {
    return std::ranges::all_of(boxes,
                               [&](const Patch& box) { return is_message(box, side, side); });
  };
  return !are_contiguous(moves_.source()) && are_contiguous(moves_.target()) ? moves_.target()
                                                                             : moves_.source();
}

Array Wire::array_at(std::byte* data, Memory memory, const Patch& patch, Side ordered_by) const {
  const ElementType type = type_of(patch);
  Array array = make_array(data, type.size, memory, patch.extents(), strides_of(patch, ordered_by));
  array.dtype = type.dtype;
  array.stride_unit = 1;
  return array;
}

std::vector<Step> Wire::steps_in(const Patch& patch, Side side, Side ordered_by) const {
  const Indices strides = strides_in(patch, side);
  const Words dense = strides_of(patch, ordered_by);
  std::vector<Axis> axes{{type_of(patch).size, {1, 1}}};
  for (std::size_t k = 0; k < strides.size(); ++k)
    axes.push_back({patch.extents()[k], {dense[k], strides[k]}});
  axes.resize(sort_and_merge(axes));
  std::vector<Step> steps;
  steps.reserve(axes.size());
  for (const Axis& axis : axes) steps.push_back({static_cast<int>(axis.extent), axis.stride[1]});
  if (steps.size() == 1 && steps[0].stride == 1) steps.clear();
  return steps;
}

bool Wire::travels_as_is(const Patch& patch, Side side) const {
  const auto& [types, scaled] = directory_.fields().at(patch.field);
  return listed(patch, side).travels_as_is && types[side] == type_of(patch) &&
         !(side == moves_.source() ? scaled[side] : moves_.folds());
}

Listed Wire::listed(const Patch& patch, Side side) const {
  return directory_.piece(patch.ranks[side], side, patch.pieces[side]);
}

Words Wire::strides_of(const Patch& patch, Side ordered_by) const {
  return dense_like(strides_in(patch, ordered_by), patch.extents(), type_of(patch).size);
}

}  // namespace restride::detail::exchange
