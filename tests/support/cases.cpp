#include "support/cases.hpp"

#include <algorithm>

namespace restride::test {
namespace {

Extents random_shape(Random& random, std::int64_t count) {
  return random_extents(random, random.pick({1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 8}), count);
}

Order related_order(Random& random, const Order& order) {
  if (random.one_in(6)) return order;
  Order other = random_order(random, static_cast<int>(order.size()));
  if (random.one_in(6)) {
    std::iter_swap(std::find(other.begin(), other.end(), order.back()), other.end() - 1);
  } else if (other.back() == order.back()) {
    std::swap(other.front(), other.back());
  }
  return other;
}

}  // namespace

std::int64_t small_count(Random& random) {
  return random.between(8, random.pick({100, 3'000, 20'000, 60'000}));
}

std::int64_t medium_count(Random& random, Element element) {
  return random.between(500'000, quick() ? 1'500'000 : 4'000'000) / element.size;
}

Case random_copy(Random& random, Element to, Element from, std::int64_t count) {
  const Extents extents = random_shape(random, count);
  const Order order = random_order(random, static_cast<int>(extents.size()));
  const Order other = related_order(random, order);
  if (random.one_in(4)) return {dense(to, extents, order), dense(from, extents, other)};
  return {random_destination(random, to, extents, order),
          random_source(random, from, extents, other)};
}

Case random_add(Random& random, Dtype dtype, std::int64_t count) {
  const Extents extents = random_shape(random, count);
  const Order order = random_order(random, static_cast<int>(extents.size()));
  const bool plain = random.one_in(4);
  const auto input = [&] {
    const Order other = random.one_in(2) ? order : related_order(random, order);
    return plain ? dense(dtype, extents, other) : random_source(random, dtype, extents, other);
  };
  return {plain ? dense(dtype, extents, order) : random_destination(random, dtype, extents, order),
          input(), input()};
}

Case random_case(Random& random, std::int64_t count) {
  if (random.one_in(3)) return random_add(random, random.pick(add_types), count);
  const bool convert = random.one_in(3);
  const Dtype to = convert ? random.pick(real_types) : random.pick(word_types);
  return random_copy(random, to, convert ? random.pick(real_types) : to, count);
}

Layout randomly_flipped(Random& random, Layout layout) {
  for (int axis = 0; axis < layout.rank(); ++axis) {
    if (random.one_in(3)) layout = layout.flipped(axis);
  }
  return layout;
}

Case random_wild_case(Random& random, std::int64_t count) {
  const auto is_complex = [](Dtype type) { return type == Dtype::c64 || type == Dtype::c128; };
  const Dtype to = random.one_in(2) ? random.pick(number_types) : random.pick(add_types);
  const bool one_type = random.one_in(2);
  const auto adapt = [&](Layout& layout, bool input) {
    Dtype type = input && !one_type ? random.pick(number_types) : to;
    if (is_complex(type) && !is_complex(to)) type = to;
    const std::int64_t start = layout.start / layout.unit;
    layout = Layout{type, layout.extents, layout.strides};
    if (random.one_in(20)) layout.unit += random.between(1, layout.unit);
    layout = layout.shifted(start);
    if (random.one_in(20)) layout.start += random.between(1, 9);
    if (input && random.one_in(5)) {
      // A window or a broadcast.
      layout.strides[random.below(layout.rank())] = random.pick({0, 0, 1, 2});
    }
    if (random.one_in(2)) layout = randomly_flipped(random, layout);
    if (!input) return;
    if (random.one_in(3)) layout.factor = random.pick({-1.0, 3.0, 0.1, -2.5e-3, 0.0, 1.0});
    layout.has_factor = random.one_in(8);
    if (is_complex(to) && random.one_in(4)) layout.factor = {0.3, -1.7};
    layout.conjugate = is_complex(type) && random.one_in(3);
  };
  Case spec = random.one_in(3) ? random_add(random, to, count) : random_copy(random, to, to, count);
  adapt(spec.dst, false);
  adapt(spec.src, true);
  if (spec.addend) adapt(*spec.addend, true);
  if (spec.addend && random.one_in(2)) spec.verb = random.pick(binary_verbs);
  return spec;
}

Case dense_permute(Element element, const Extents& src_extents, const Order& axes) {
  const Layout src = right(element, src_extents);
  return {.dst = right(element, src.transposed(axes).extents), .src = src, .axes = axes};
}

}  // namespace restride::test
