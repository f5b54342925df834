// Operands in one allocation are refused exactly when they share a byte.
#include <chrono>

#include "support/fixture.hpp"

namespace restride::test {
namespace {

/// Decided by marking every byte.
bool shares_bytes(const Case& spec) {
  const Layout& input = spec.addend ? *spec.addend : spec.src;
  std::vector<bool> written(std::max(spec.dst.end(), input.end()));
  bool shared = false;
  const auto scan = [&](const Layout& layout, bool write) {
    for_each_element(std::array{&layout}, [&](auto at) {
      for (std::int64_t byte = at[0]; byte < at[0] + layout.element.size; ++byte) {
        shared = shared || written[byte];
        if (write) written[byte] = true;
      }
    });
  };
  scan(spec.dst, true);
  bool same = input.start == spec.dst.start && input.element.dtype == spec.dst.element.dtype;
  for (int axis = 0; axis < input.rank(); ++axis) {
    same = same && (input.extents[axis] == 1 || input.strides[axis] == spec.dst.strides[axis]);
  }
  if (same && !spec.addend) return false;  // A copy onto itself writes nothing.
  if (!same) scan(input, false);
  return shared;
}

Layout scattered(Random& random, Element element, const Extents& extents) {
  Layout layout{element, extents, extents};
  for (std::int64_t& stride : layout.strides) stride = random.between(0, random.pick({6, 40}));
  return layout.shifted(random.between(0, 30));
}

/// A strided box of `whole`.
Layout random_part(Random& random, Layout whole, const Extents& extents) {
  for (int axis = 0; axis < whole.rank(); ++axis) {
    const std::int64_t step = 2 * extents[axis] <= whole.extents[axis] ? random.between(1, 2) : 1;
    const std::int64_t reach = (extents[axis] - 1) * step + 1;
    const std::int64_t first = random.between(0, whole.extents[axis] - reach);
    whole = whole.slice(axis, first, first + extents[axis]);
    whole.strides[axis] *= step;
  }
  return whole;
}

class Overlap : public PropertyTest {
 protected:
  void check(const Case& spec) {
    if (HasFailure()) return;
    if (shares_bytes(spec)) {
      check_refused(spec);
      ++refused_;
    } else {
      check_families(spec);
      ++accepted_;
    }
  }

  void expect_both_verdicts() const {
    if (HasFailure()) return;
    EXPECT_GT(refused_, accepted_ / 10);
    EXPECT_GT(accepted_, refused_ / 10);
  }

 private:
  int refused_ = 0;
  int accepted_ = 0;
};

TEST_P(Overlap, ArbitraryStridesAgainstBruteForce) {
  Random random(51);
  for (int i = 0; i < cases(space().on_device() ? 600 : 5000); ++i) {
    Extents extents(random.between(1, 4));
    for (std::int64_t& extent : extents) extent = random.between(1, 4);
    const bool opaque = i % 4 == 0;
    const Element to = opaque ? Element(random.between(1, 6)) : Element(random.pick(real_types));
    const Element from = i % 4 == 1 ? Element(random.pick(real_types)) : to;
    Case spec{scattered(random, to, extents), scattered(random, from, extents)};
    if (opaque) spec.src.start += random.between(0, 5);
    if (i % 4 == 2) {
      spec.addend = spec.src;
      spec.addend_with_dst = true;
    } else {
      spec.src_with_dst = true;
    }
    check(spec);
  }
  expect_both_verdicts();
}

TEST_P(Overlap, SubviewsOfOneArrayAgainstBruteForce) {
  Random random(52);
  for (int i = 0; i < cases(400); ++i) {
    const int rank = 1 + i % 6;
    const Extents whole = random_extents(random, rank, 20'000);
    const Layout grid = dense(random.pick(word_types), whole, random_order(random, rank));
    Extents part = whole;
    for (std::int64_t& extent : part) extent = random.between(extent / 3 + 1, extent);
    const int thin = random.below(rank);
    part[thin] = random.between(1, (whole[thin] + 1) / 2);
    check({.dst = random_part(random, grid, part),
           .src = random_part(random, grid, part),
           .src_with_dst = true});
  }
  expect_both_verdicts();
}

TEST_P(Overlap, ACopyOntoItselfDoesNothing) {
  const Layout grid = left(Dtype::f64, {33, 7, 5}).slice(1, 1, 6);
  Trial trial({.dst = grid, .src = grid, .src_with_dst = true}, space().memory());
  space().run(trial.call(), {});
  space().fence();
  EXPECT_TRUE(trial.is_untouched());
}

TEST_P(Overlap, TheInputsOfAnAddMayShareElements) {
  const Layout run = right(Dtype::f32, {1000});
  check_families({run, run.shifted(1000), run.shifted(1001), {}, true, true});
}

// Planning reads no element, so these arrays need no memory.
TEST_P(Overlap, HugeInterleavedArraysAreDecidedWithoutVisitingThem) {
  const Allocation anchor(space().memory(), 16);
  const auto plan = [&](const Layout& dst, const Layout& src) {
    return space().plan(
        {dst.at(anchor.data(), space().memory()), src.at(anchor.data(), space().memory())}, {});
  };
  const Layout grid = right(Dtype::u8, {1001, 1003, 1005, 2});
  const Layout even = grid.slice(3, 0, 1);
  const Layout odd = grid.slice(3, 1, 2);
  const auto start = std::chrono::steady_clock::now();
  EXPECT_NO_THROW(plan(even, odd));
  EXPECT_NO_THROW(plan(even.slice(1, 0, 1001), odd.slice(1, 0, 1001).transposed({1, 0, 2, 3})));
  EXPECT_ANY_THROW(plan(even.slice(2, 0, 1004), even.slice(2, 1, 1005)));
  EXPECT_LT(std::chrono::steady_clock::now() - start, std::chrono::seconds(2));
}

RESTRIDE_ON_EVERY_SPACE(Overlap);

}  // namespace
}  // namespace restride::test
