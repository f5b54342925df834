// Inputs that have broken libraries of this kind. Those that need gigabytes are in large_test.cpp,
// padded Views in views_test.cpp, and bad permutations in errors_test.cpp.
#include "support/cases.hpp"
#include "support/fixture.hpp"
#include "support/numbers.hpp"

namespace restride::test {
namespace {

using enum Kernel;

class HardInputs : public PropertyTest {};

TEST_P(HardInputs, MoreRowsThanAGridHasBlocksAlongY) {
  for (const Layout& row_major :
       {right(Dtype::f64, {2, 131072}), right(Dtype::f16, {2097121, 2})}) {
    const Layout column_major = left(row_major.element, row_major.extents);
    check_families({row_major, column_major});
    check_families({column_major, row_major});
    if (brief()) break;
  }
  expect_served({tiled, blocked});
}

TEST_P(HardInputs, ExtentsOfOne) {
  for (const Dtype dtype : word_types) {
    check_families(dense_permute(dtype, {32, 32, 1}, {2, 0, 1}));
    check_families(dense_permute(dtype, {1, 1}, {1, 0}));
    check_families(dense_permute(dtype, {}, {}));
  }
  const Layout scalar = right(Dtype::c64, {});
  check_families({scalar, scalar, scalar});
  // An axis of one element is never stepped along, whatever its stride.
  check_families({{Dtype::f32, {1, 40}, {0, 1}}, {Dtype::f32, {1, 40}, {1LL << 40, 1}}});
}

TEST_P(HardInputs, ExtentOfZeroWithNullPointers) {
  const Array dst = left(Dtype::f32, {0, 3}).at(nullptr, space().memory());
  const Array src = right(Dtype::f32, {0, 3}).at(nullptr, space().memory());
  for (const Call& call : {Call{dst, src}, Call{dst, src, src}, Call{dst, src, {}, Axes{0, 1}}}) {
    EXPECT_NO_THROW(space().run(call, {}));
    EXPECT_NO_THROW(run_blocking(call));
    const Plan plan = space().plan(call, {});
    EXPECT_NO_THROW(space().execute(plan, call));
    EXPECT_NO_THROW((void)space().tune(plan, call));
    EXPECT_EQ(plan.candidates().size(), 1U);
  }
  check_families({left(Dtype::f32, {5, 3}).slice(0, 2, 2), right(Dtype::f32, {0, 3})});
}

TEST_P(HardInputs, Ranks7And8) {
  for (const Extents& extents :
       {Extents{3, 8, 2, 7, 4, 6, 5}, Extents{2, 9, 3, 8, 4, 7, 5, 6}, Extents(8, 2)}) {
    for (const Dtype dtype : {Dtype::u8, Dtype::f64}) {
      check_families({left(dtype, extents), right(dtype, extents)});
    }
  }
  // The parts of an element make a ninth axis.
  const Extents extents(8, 2);
  check_families({left(Element(12), extents), right(Element(12), extents)});
  check_families({left(Dtype::c64, extents).shifted(1), right(Dtype::c64, extents),
                  Layout{Dtype::c64, extents, {2, 5, 11, 23, 47, 95, 191, 383}}});
  expect_served({tiled, blocked});
}

TEST_P(HardInputs, EqualSpanWithOtherStrides) {
  check_families({{Dtype::f64, {2, 3}, {3, 1}}, {Dtype::f64, {2, 3}, {1, 2}}});
}

TEST_P(HardInputs, EveryPairOfMisalignedStarts) {
  const int step = brief() ? 7 : 1;
  for (const Dtype dtype : {Dtype::u8, Dtype::f16, Dtype::f32, Dtype::f64}) {
    for (int to = 0; to < 16; to += step) {
      for (int from = 0; from < 16; from += step) {
        const Layout run = right(dtype, {331});
        const Extents extents = (to + from) % 2 == 0 ? Extents{48, 80} : Extents{67, 35};
        check_families({run.shifted(to), run.shifted(from)});
        check_families({left(dtype, extents).shifted(to), right(dtype, extents).shifted(from)});
      }
    }
  }
  expect_served({contiguous, rows, tiled, blocked});
}

// As Fortran and C++ lay them out: aligned to one part, not to the pair.
TEST_P(HardInputs, ComplexNumbersAlignedToTheirParts) {
  for (const Dtype dtype : {Dtype::c64, Dtype::c128}) {
    Layout column_major = left(dtype, {67, 90});
    column_major.start = column_major.element.size / 2;
    const Layout row_major = right(dtype, {67, 90});
    check_families({column_major, row_major});
    check_families({row_major, column_major, row_major});
    check_families({column_major, column_major, column_major});
  }
}

TEST_P(HardInputs, OneBufferInTwoLayouts) {
  check_refused(
      {.dst = left(Dtype::f64, {2, 3}), .src = right(Dtype::f64, {2, 3}), .src_with_dst = true});
  const Layout square = right(Dtype::f32, {40, 40});
  check_refused({square, square, square.transposed({1, 0}), {}, true, true});
  check_refused({square, square, {}, Order{1, 0}, true});
}

TEST_P(HardInputs, ShiftedOverlap) {
  for (const Layout& grid : {left(Dtype::f32, {512, 10, 140}), right(Dtype::f32, {512, 10, 140})}) {
    check_refused({.dst = grid.slice(1, 1, 10), .src = grid.slice(1, 0, 9), .src_with_dst = true});
  }
}

TEST_P(HardInputs, HaloExchangeWithinOneArray) {
  for (const Layout& grid : {left(Dtype::f64, {66, 18, 34}), right(Dtype::f64, {66, 18, 34})}) {
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t n = grid.extents[axis];
      check_families(
          {.dst = grid.slice(axis, n - 1, n), .src = grid.slice(axis, 1, 2), .src_with_dst = true});
    }
  }
}

TEST_P(HardInputs, DestinationThatOverlapsItself) {
  check_refused({{Dtype::f32, {4, 5}, {0, 1}}, right(Dtype::f32, {4, 5})});
  check_refused({{Dtype::f32, {4, 5}, {4, 1}}, right(Dtype::f32, {4, 5})});
}

TEST_P(HardInputs, BroadcastSource) {
  const Extents extents{130, 70};
  for (const Extents& strides : {Extents{0, 1}, Extents{1, 0}, Extents{0, 0}}) {
    for (const Dtype dtype : {Dtype::f16, Dtype::f64}) {
      check_families({right(dtype, extents), {dtype, extents, strides}});
      check_families(
          {left(dtype, extents), right(dtype, extents), Layout{dtype, extents, strides}});
    }
  }
}

TEST_P(HardInputs, ACopyKeepsEveryBit) {
  for (const Dtype dtype : real_types) {
    const Layout src = right(dtype, {96, 80});
    for (const Layout& dst : {src, left(dtype, src.extents)}) {
      check_families({.dst = dst, .src = src, .src_values = special_values(dtype)});
    }
  }
}

RESTRIDE_ON_EVERY_SPACE(HardInputs);

}  // namespace
}  // namespace restride::test
