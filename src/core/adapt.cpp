#include <restride/detail/adapt.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include "core/strides.hpp"
#include "core/text.hpp"
#include "core/validate.hpp"

namespace restride::detail {
namespace {

constexpr const char* operand = "the operand";

std::string shown(const Axes& list) {
  std::vector<std::int64_t> values(std::min(list.size(), Axes::capacity));
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = list[k];
  return text(List{values}, values.size() < list.size() ? "..." : "");
}

/// Counts them from 0. False unless they are different axes of an array of this rank.
bool resolve(const Axes& axes, int rank, std::array<int, max_rank>& resolved) {
  if (axes.size() > static_cast<std::size_t>(rank)) return false;
  std::array<bool, max_rank> seen{};
  for (std::size_t k = 0; k < axes.size(); ++k) {
    if (axes[k] < -rank || axes[k] >= rank) return false;
    resolved[k] = static_cast<int>(axes[k] < 0 ? axes[k] + rank : axes[k]);
    if (std::exchange(seen[resolved[k]], true)) return false;
  }
  return true;
}

/// With strides of 0.
Array with_extents(Array array, const Axes& extents) {
  if (extents.size() > max_rank) {
    fail("extents ", shown(extents), " have rank ", extents.size(), "; the limit is ", max_rank);
  }
  array.rank = static_cast<int>(extents.size());
  array.strides = {};
  for (int k = 0; k < array.rank; ++k) array.extents[k] = extents[k];
  return array;
}

/// Gives the new axes their strides, from the last one on. False if one of them would have to pass
/// from an old axis to another that doesn't continue it.
bool find_strides(const Array& old, Array& fresh) {
  int next = old.rank - 1;
  std::int64_t left = 1;  // Steps of `stride` that the old axes taken so far still have.
  std::int64_t stride = 0;
  for (int k = fresh.rank - 1; k >= 0; --k) {
    for (; left % fresh.extents[k] != 0; --next) {
      if (left == 1) stride = old.strides[next];
      if (old.extents[next] > 1 && old.strides[next] != stride * left) return false;
      left *= old.extents[next];
    }
    fresh.strides[k] = stride;
    stride *= fresh.extents[k];
    left /= fresh.extents[k];
  }
  return true;
}

}  // namespace

Array scale(std::complex<double> factor, Array array) {
  // A product of complex numbers would turn an infinity into a NaN.
  const bool real = factor.imag() == 0 && array.factor.imag() == 0;
  array.factor = real                  ? factor.real() * array.factor.real()
                 : array.factor == 1.0 ? factor
                                       : factor * array.factor;
  array.has_factor = true;
  return array;
}

Array conjugate(Array array) {
  array.factor = std::conj(array.factor);
  array.conjugate = !array.conjugate;
  return array;
}

Array permuted(const Array& array, const Axes& axes) {
  check_array(array, operand);
  std::array<int, max_rank> order{};
  if (axes.size() != static_cast<std::size_t>(array.rank) || !resolve(axes, array.rank, order)) {
    fail("axes ", shown(axes), " are not a permutation of ", array.rank, " axes");
  }
  Array result = array;
  for (int k = 0; k < array.rank; ++k) {
    result.extents[k] = array.extents[order[k]];
    result.strides[k] = array.strides[order[k]];
  }
  return result;
}

Array flip(Array array, const Axes& axes) {
  check_array(array, operand);
  std::array<int, max_rank> chosen{};
  if (!resolve(axes, array.rank, chosen)) {
    fail("axes ", shown(axes), " are not different axes of an array of rank ", array.rank);
  }
  if (is_empty(array) || array.data == nullptr) return array;
  for (const int axis : std::span(chosen).first(axes.size())) {
    if (array.extents[axis] == 1) continue;
    array.data =
        static_cast<std::byte*>(array.data) + (array.extents[axis] - 1) * byte_stride(array, axis);
    array.strides[axis] = -array.strides[axis];
  }
  return array;
}

Array stretch(const Array& array, const Axes& extents) {
  check_array(array, operand);
  Array result = with_extents(array, extents);
  check_array(result, "the broadcast");
  const int added = result.rank - array.rank;
  bool fits = added >= 0;
  for (int k = 0; fits && k < array.rank; ++k) {
    if (array.extents[k] == 1) continue;
    fits = array.extents[k] == result.extents[k + added];
    result.strides[k + added] = array.strides[k];
  }
  if (!fits) fail("extents ", extents_of(array), " do not broadcast to ", shown(extents));
  return result;
}

Array reshape(const Array& array, const Axes& extents) {
  check_array(array, operand);
  Array result = with_extents(array, extents);
  const auto last = result.extents.begin() + result.rank;
  const auto open = std::find(result.extents.begin(), last, -1);
  if (open != last) *open = 1;
  check_array(result, "the new shape");
  if (open != last && !is_empty(result)) *open = element_count(array) / element_count(result);
  if (element_count(result) != element_count(array)) {
    fail("extents ", extents_of(array), " and ", shown(extents),
         " hold different numbers of elements");
  }
  if (!is_empty(array) && !find_strides(array, result)) {
    fail("extents ", extents_of(array), " with strides ", strides_of(array),
         " can't be reshaped to ", shown(extents), " without a copy; the last index runs fastest");
  }
  return result;
}

Array slice(Array array, std::int64_t axis, std::int64_t first, std::int64_t count,
            std::int64_t step) {
  const int k = axis_of(array, axis);
  const std::int64_t extent = array.extents[k];
  const auto steps_left = [&] { return step > 0 ? (extent - 1 - first) / step : -(first / step); };
  if (step == 0 || count < 0 ||
      (count > 0 && (first < 0 || first >= extent || count - 1 > steps_left()))) {
    fail(count, " places from ", first, " in steps of ", step, " are no slice of axis ", axis,
         " of extents ", extents_of(array));
  }
  if (count > 0 && !is_empty(array)) {
    if (array.data != nullptr)
      array.data = static_cast<std::byte*>(array.data) + first * byte_stride(array, k);
    if (count > 1) array.strides[k] *= step;
  }
  array.extents[k] = count;
  return array;
}

Array split_elements(Array array, Dtype dtype, std::size_t size) {
  check_array(array, operand);
  if (array.element_size % size != 0 ||
      (array.dtype != Dtype::opaque && array.dtype != dtype &&
       !(is_complex(array.dtype) && is_real(dtype) && array.element_size == 2 * size))) {
    fail_on_types("elements of type ", to_string(array.dtype), " and ", array.element_size,
                  " bytes don't consist of ", to_string(dtype), " of ", size);
  }
  if (is_scaled(array)) fail("components must be taken before scaling or conjugating");
  if (array.rank == max_rank) fail("components need an axis past the limit of ", max_rank);
  for (int k = 0; k < array.rank; ++k)
    array.strides[k] = is_empty(array) ? 0 : byte_stride(array, k);
  array.extents[array.rank] = static_cast<std::int64_t>(array.element_size / size);
  array.strides[array.rank++] = static_cast<std::int64_t>(size);
  array.stride_unit = 1;
  array.dtype = dtype;
  array.element_size = size;
  return array;
}

int axis_of(const Array& array, std::int64_t axis) {
  check_array(array, operand);
  if (axis < -array.rank || axis >= array.rank)
    fail("an array of rank ", array.rank, " has no axis ", axis);
  return static_cast<int>(axis < 0 ? axis + array.rank : axis);
}

Axes axes_backwards(const Array& array) {
  check_array(array, operand);
  std::vector<int> axes(array.rank);
  std::iota(axes.rbegin(), axes.rend(), 0);
  return axes;
}

Axes shape_of(const Array& array) {
  check_array(array, operand);
  return extents_of(array).values;
}

}  // namespace restride::detail
