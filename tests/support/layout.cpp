#include "support/layout.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>
#include <ostream>
#include <utility>

namespace restride::test {
namespace {

std::int64_t round_up(std::int64_t value, std::int64_t unit) {
  return (value + unit - 1) / unit * unit;
}

std::int64_t roughen(Random& random, std::int64_t extent, bool regular) {
  const auto power = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(extent)));
  if (regular) return round_up(extent, std::min<std::int64_t>(power, random.pick({4, 16, 32})));
  if (random.one_in(2)) return extent;
  return std::max<std::int64_t>(power + random.between(-1, 1), random.one_in(4) ? 1 : 2);
}

}  // namespace

std::int64_t Layout::count() const {
  return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies<>());
}

std::int64_t Layout::end() const {
  if (count() == 0) return start;
  std::int64_t last = 0;
  for (int axis = 0; axis < rank(); ++axis)
    last += (extents[axis] - 1) * std::max<std::int64_t>(strides[axis], 0);
  return start + last * unit + element.size;
}

Layout Layout::shifted(std::int64_t elements) const {
  Layout result = *this;
  result.start += elements * unit;
  return result;
}

Layout Layout::flipped(int axis) const {
  Layout result = shifted((extents[axis] - 1) * strides[axis]);
  result.strides[axis] = -strides[axis];
  return result;
}

Layout Layout::scaled(std::complex<double> by) const {
  Layout result = *this;
  result.factor = by;
  return result;
}

Layout Layout::slice(int axis, std::int64_t first, std::int64_t last) const {
  Layout part = shifted(first * strides[axis]);
  part.extents[axis] = last - first;
  return part;
}

Layout Layout::transposed(const Order& axes) const {
  Layout result = *this;
  for (int axis = 0; axis < rank(); ++axis) {
    result.extents[axis] = extents[axes[axis]];
    result.strides[axis] = strides[axes[axis]];
  }
  return result;
}

Array Layout::at(std::byte* allocation, Memory memory) const {
  Array array{allocation + start, element.dtype, static_cast<std::size_t>(element.size), memory};
  array.rank = rank();
  array.stride_unit = unit == element.size ? 0 : unit;
  array.factor = factor;
  array.conjugate = conjugate;
  array.has_factor = has_factor;
  std::ranges::copy(extents, array.extents.begin());
  std::ranges::copy(strides, array.strides.begin());
  return array;
}

std::ostream& operator<<(std::ostream& out, const Layout& layout) {
  return out << to_string(layout.element.dtype) << " (" << layout.element.size << " B), extents "
             << testing::PrintToString(layout.extents) << ", strides "
             << testing::PrintToString(layout.strides) << " of " << layout.unit << " B, from byte "
             << layout.start << ", times " << layout.factor
             << (layout.conjugate ? ", conjugated" : "");
}

Order identity(int rank) {
  Order order(rank);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

Layout dense(Element element, const Extents& extents, const Order& order) {
  Layout layout{element, extents, Extents(extents.size())};
  std::int64_t stride = 1;
  for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
    layout.strides[*axis] = stride;
    stride *= extents[*axis];
  }
  return layout;
}

Layout right(Element element, const Extents& extents) {
  return dense(element, extents, identity(static_cast<int>(extents.size())));
}

Layout left(Element element, const Extents& extents) {
  Order order = identity(static_cast<int>(extents.size()));
  std::reverse(order.begin(), order.end());
  return dense(element, extents, order);
}

Order random_order(Random& random, int rank) {
  Order order = identity(rank);
  for (int k = rank - 1; k > 0; --k) std::swap(order[k], order[random.below(k + 1)]);
  return order;
}

Extents random_extents(Random& random, int rank, std::int64_t count) {
  std::vector<double> shares(rank);
  for (double& share : shares) share = random.pick({1, 2, 4, 4, 5, 6, 12});
  std::sort(shares.begin(), shares.end());
  const bool regular = random.one_in(4);
  double shares_left = std::accumulate(shares.begin(), shares.end(), 0.0);
  auto count_left = static_cast<double>(count);
  Extents extents(rank);
  const Order places = random_order(random, rank);
  for (int k = 0; k < rank; ++k) {
    const std::int64_t fair = std::llround(std::pow(count_left, shares[k] / shares_left));
    extents[places[k]] = roughen(random, std::max<std::int64_t>(fair, 2), regular);
    count_left /= static_cast<double>(extents[places[k]]);
    shares_left -= shares[k];
  }
  return extents;
}

Layout random_destination(Random& random, Element element, const Extents& extents,
                          const Order& order) {
  Extents whole = extents;
  if (!order.empty() && random.one_in(2)) {
    std::int64_t& fastest = whole[order.back()];
    if (random.one_in(2)) {
      fastest =
          fastest > 8 && random.one_in(2) ? round_up(fastest, 16) : fastest + random.between(1, 3);
    }
    if (random.one_in(2)) whole[random.pick(order)] += random.between(1, 2);
  }
  Layout layout = dense(element, whole, order);
  layout.extents = extents;
  if (random.one_in(10)) {
    const std::int64_t step = random.between(2, 3);
    for (std::int64_t& stride : layout.strides) stride *= step;
  }
  return layout.shifted(random.one_in(2) ? random.between(1, 33) : 0);
}

Layout random_source(Random& random, Element element, const Extents& extents, const Order& order) {
  if (order.empty() || !random.one_in(10)) {
    return random_destination(random, element, extents, order);
  }
  const int broadcast = random.pick(order);
  Extents stored = extents;
  stored[broadcast] = 1;
  Layout layout = random_destination(random, element, stored, order);
  layout.extents = extents;
  layout.strides[broadcast] = 0;
  return layout;
}

}  // namespace restride::test
