// Random cases for the property tests.
#pragma once

#include <cstdint>

#include "support/layout.hpp"
#include "support/random.hpp"
#include "support/trial.hpp"

namespace restride::test {

/// From a handful of elements to a few tiles' worth.
std::int64_t small_count(Random& random);

/// Between half a megabyte and four: many tiles, and past the planner's short cuts.
std::int64_t medium_count(Random& random, Element element);

/// Each is of rank 1 to 8 and has about `count` elements. The operands are in the same order, share
/// only their fastest axis, or are unrelated.
Case random_copy(Random& random, Element to, Element from, std::int64_t count);
Case random_add(Random& random, Dtype dtype, std::int64_t count);

/// A copy, a conversion or an add, of any type.
Case random_case(Random& random, std::int64_t count);

/// The same shapes with any of the number types, factors, conjugates, reversed axes, and starts and
/// strides that are no multiple of an element.
Case random_wild_case(Random& random, std::int64_t count);

/// Each axis is reversed with a chance of one in three.
Layout randomly_flipped(Random& random, Layout layout);

/// The permute of a dense LayoutRight array into another.
Case dense_permute(Element element, const Extents& src_extents, const Order& axes);

}  // namespace restride::test
