// Properties of add: every kernel gives the correctly rounded or wrapped sum, bit for bit.
#include "support/cases.hpp"
#include "support/fixture.hpp"
#include "support/numbers.hpp"

namespace restride::test {
namespace {

using enum Kernel;

/// Every one of the values added to every other.
Case all_pairs(Dtype dtype, const std::vector<std::uint64_t>& values) {
  const auto count = static_cast<std::int64_t>(values.size());
  const Layout square = right(dtype, {count, count});
  return {.dst = square,
          .src = square,
          .addend = left(dtype, {count, count}),
          .src_values = values,
          .addend_values = values};
}

class Add : public PropertyTest {};

TEST_P(Add, HalfSquaresInBothAccessModes) {
  for (const std::int64_t n : brief() ? Extents{256} : Extents{256, 512, 1024, 2048}) {
    const Layout square = right(Dtype::f16, {n, n});
    Trial trial({square, square, square}, space().memory());
    EXPECT_TRUE(check_override(trial, {.access = Access::packed}));
    EXPECT_TRUE(check_override(trial, {.access = Access::gather}));
  }
}

TEST_P(Add, VectorsOfAnyLengthAndAlignment) {
  Random random(11);
  for (int i = 0; i < cases(400); ++i) {
    const Layout run = right(add_types[i % 8], {random.between(1, random.pick({40, 5000}))});
    const std::int64_t common = random.between(0, 15);
    const bool alike = i / 8 % 2 == 0;
    const auto operand = [&] { return run.shifted(alike ? common : random.between(0, 15)); };
    check_families({operand(), operand(), operand()});
  }
  expect_served({contiguous, rows, indexed});
}

TEST_P(Add, SmallArraysInMixedLayouts) {
  Random random(12);
  for (int i = 0; i < cases(640); ++i) {
    check_families(random_add(random, add_types[i % 8], small_count(random)));
  }
  expect_served({rows, tiled, indexed, blocked});
}

TEST_P(Add, MediumArraysInMixedLayouts) {
  Random random(13);
  for (int i = 0; i < cases(32); ++i) {
    const Dtype dtype = add_types[i % 8];
    check_families(random_add(random, dtype, medium_count(random, dtype)));
  }
  expect_served({indexed});
}

// A kernel that writes an element twice is harmless everywhere but here.
TEST_P(Add, InPlace) {
  Random random(14);
  for (int i = 0; i < cases(300); ++i) {
    const Dtype dtype = add_types[i % 8];
    Case spec = random_add(random, dtype,
                           i % 29 == 0 ? medium_count(random, dtype) / 2 : small_count(random));
    spec.src_with_dst = i % 3 != 0;
    spec.addend_with_dst = i % 3 != 1;
    if (spec.src_with_dst) spec.src = spec.dst;
    if (spec.addend_with_dst) spec.addend = spec.dst;
    if (i % 7 == 0) {
      check_candidates(spec);
    } else {
      check_families(spec);
    }
  }
  expect_served({rows, tiled, indexed, blocked});
}

TEST_P(Add, EveryCandidatePlan) {
  Random random(15);
  for (int i = 0; i < cases(80); ++i) {
    const Dtype dtype = add_types[i % 8];
    const std::int64_t count = i % 9 == 0 ? medium_count(random, dtype) / 2 : small_count(random);
    check_candidates(random_add(random, dtype, count));
  }
  expect_served({tiled, indexed, blocked});
}

TEST_P(Add, SpecialValuesAndWrappingIntegers) {
  const auto check = [&](Dtype dtype, const std::vector<std::uint64_t>& values) {
    Case spec = all_pairs(dtype, values);
    check_families(spec);
    // The same pairs again, with all three operands in one layout.
    spec.addend = spec.dst;
    spec.addend_values.clear();
    for (const std::uint64_t value : values) {
      spec.addend_values.insert(spec.addend_values.end(), values.size(), value);
    }
    check_families(spec);
  };
  for (const Dtype dtype : real_types) check(dtype, special_values(dtype));
  check(Dtype::i32, {0, 1, 0x7fff'ffff, 0x8000'0000, 0xffff'ffff});
  check(Dtype::i64, {0, 1, 0xffff'ffff, ~0ULL >> 1U, 1ULL << 63U, ~0ULL});
  expect_served({contiguous, rows, tiled, indexed, blocked});
}

RESTRIDE_ON_EVERY_SPACE(Add);

}  // namespace
}  // namespace restride::test
