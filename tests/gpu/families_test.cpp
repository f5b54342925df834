// Each kernel family must accept the layouts that it is meant for, for every operation and type. So
// this file reaches every compiled kernel, in a quick run too.
#include "support/fixture.hpp"

namespace restride::test {
namespace {

using enum Kernel;

class Families : public PropertyTest {
 protected:
  /// `make(to, from)` gives the operands for a pair of element types.
  template <class Make>
  void check_serves(Kernel kernel, const Make& make) {
    const auto check = [&](const Case& spec) {
      Trial trial(spec, space().memory());
      EXPECT_TRUE(check_override(trial, {.kernel = kernel})) << "refused" << spec;
      // A team that takes several turns reuses its scratch.
      if (kernel != blocked) check_override(trial, {.kernel = kernel, .teams = 2});
    };
    for (const Dtype dtype : word_types) check(make(dtype, dtype));
    for (const Dtype dtype : add_types) {
      Case spec = make(dtype, dtype);
      for (const Layout& addend : {spec.dst, spec.src}) {
        spec.addend = addend;
        check(spec);
      }
    }
    if (kernel == contiguous) return;
    for (const Dtype to : real_types) {
      for (const Dtype from : real_types) {
        if (to != from) check(make(to, from));
      }
    }
  }
};

Case equally_aligned_runs(Dtype to, Dtype from) {
  return {right(to, {5'003}).shifted(1), right(from, {5'003}).shifted(1)};
}

Case padded_rows(Dtype to, Dtype from) {
  return {right(to, {30, 131}), right(from, {30, 134}).slice(1, 1, 132)};
}

Case even_transpose(Dtype to, Dtype from) {
  return {left(to, {192, 128}), right(from, {192, 128})};
}

Case odd_transpose(Dtype to, Dtype from) {
  return {left(to, {201, 77}).shifted(1), right(from, {201, 77}).shifted(3)};
}

Case records_to_columns(Dtype to, Dtype from) {
  return {left(to, {3'001, 3}), right(from, {3'001, 3})};
}

Case steps(Dtype to, Dtype from) { return {{to, {3'001}, {2}}, {from, {3'001}, {3}}}; }

TEST_P(Families, ContiguousServesEquallyAlignedRuns) {
  check_serves(contiguous, equally_aligned_runs);
}

TEST_P(Families, RowsServesACommonFastestAxis) {
  check_serves(rows, equally_aligned_runs);
  check_serves(rows, padded_rows);
}

TEST_P(Families, TiledServesTransposes) {
  for (const auto make : {even_transpose, odd_transpose, records_to_columns}) {
    check_serves(tiled, make);
  }
}

TEST_P(Families, TiledServesAnAddOfThreeLayouts) {
  const Extents extents{53, 37, 43};
  for (const Dtype dtype : add_types) {
    for (const double factor : {1.0, 3.0}) {
      Case spec{right(dtype, extents).shifted(1), left(dtype, extents),
                dense(dtype, extents, {2, 0, 1}).flipped(1)};
      spec.addend->factor = factor;
      Trial trial(spec, space().memory());
      for (const int teams : {0, 2})
        EXPECT_TRUE(check_override(trial, {.kernel = tiled, .teams = teams})) << "refused" << spec;
    }
  }
}

TEST_P(Families, TiledServesThreeLayoutsOfHighRankAndInAnyTile) {
  const Extents extents{2, 3, 2, 2, 2, 3, 2, 2, 2, 2, 2, 5, 2, 2};
  const Case spec{right(Dtype::f32, extents), left(Dtype::f32, extents),
                  dense(Dtype::f32, extents, {5, 11, 2, 8, 13, 0, 7, 3, 10, 1, 12, 6, 9, 4})};
  Trial trial(spec, space().memory());
  for (const Tile tile : {Tile{}, Tile{1, 1}, Tile{7, 9}, Tile{64, 64}})
    EXPECT_TRUE(check_override(trial, {.kernel = tiled, .tile = tile})) << "refused" << spec;
}

TEST_P(Families, IndexedServesAnyStrides) {
  check_serves(indexed, steps);
  check_serves(indexed, odd_transpose);
}

TEST_P(Families, BlockedServesAnyStridesOnACpu) {
  if (space().on_device()) GTEST_SKIP() << "this is not a CPU";
  for (const auto make : {padded_rows, even_transpose, odd_transpose, records_to_columns, steps}) {
    check_serves(blocked, make);
  }
}

RESTRIDE_ON_EVERY_SPACE(Families);

}  // namespace
}  // namespace restride::test
