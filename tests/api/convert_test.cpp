// Properties of copies between f16, bf16, f32 and f64: one rounding, to nearest even.
#include <cmath>
#include <numeric>

#include "support/cases.hpp"
#include "support/fixture.hpp"
#include "support/numbers.hpp"

namespace restride::test {
namespace {

using enum Kernel;
using Values = std::vector<std::uint64_t>;

/// Calls `visit(to, from)` for the twelve conversions.
template <class Visit>
void for_each_conversion(const Visit& visit) {
  for (const Dtype to : real_types) {
    for (const Dtype from : real_types) {
      if (to != from) visit(to, from);
    }
  }
}

/// Numbers half-way between two neighbours of the narrow type, and the wide type's next number on
/// either side. Rounding in two steps, f64 to f32 to f16, takes those for ties.
Values around_ties(Dtype narrow, Dtype wide, const Values& narrow_values) {
  Values values;
  for (const std::uint64_t bits : narrow_values) {
    const double low = decode(narrow, bits);
    if (!std::isfinite(low)) continue;
    const double high = decode(narrow, bits + 1);
    const double step = std::isfinite(high) ? high - low : low - decode(narrow, bits - 1);
    const std::uint64_t tie = encode(wide, low + step / 2);
    values.insert(values.end(), {tie - 1, tie, tie + 1});
  }
  return values;
}

Values every_16_bit_pattern() {
  Values values(1U << 16U);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

class Convert : public PropertyTest {
 protected:
  /// Converts the values in a plain copy and in a transpose.
  void check_values(Dtype to, Dtype from, const Values& values) {
    const Extents extents{static_cast<std::int64_t>(values.size()) / 64 + 17, 64};
    for (const Layout& dst : {right(to, extents), left(to, extents)}) {
      check_families({.dst = dst, .src = right(from, extents), .src_values = values});
    }
  }
};

TEST(Reference, RoundsAsTheStandardSays) {
  EXPECT_EQ(encode(Dtype::f16, 1.0), 0x3c00U);
  EXPECT_EQ(encode(Dtype::f16, -2.0), 0xc000U);
  EXPECT_EQ(encode(Dtype::f16, 65519.99), 0x7bffU);
  EXPECT_EQ(encode(Dtype::f16, 65520.0), 0x7c00U);
  EXPECT_EQ(encode(Dtype::f16, 0x1p-24), 0x0001U);
  EXPECT_EQ(encode(Dtype::f16, 0x1p-25), 0x0000U);
  EXPECT_EQ(encode(Dtype::f16, 0x3p-25), 0x0002U);
  EXPECT_EQ(encode(Dtype::f16, 1 + 0x1p-11), 0x3c00U);
  EXPECT_EQ(encode(Dtype::f16, 1 + 0x1p-11 + 0x1p-50), 0x3c01U);
  EXPECT_EQ(encode(Dtype::bf16, 1 + 0x3p-8), 0x3f82U);
  EXPECT_EQ(encode(Dtype::bf16, 1e300), 0x7f80U);
}

TEST(Reference, EncodesWhatItDecodes) {
  for (const Dtype dtype : {Dtype::f16, Dtype::bf16}) {
    for (const std::uint64_t bits : every_16_bit_pattern()) {
      const std::uint64_t again = encode(dtype, decode(dtype, bits));
      ASSERT_TRUE(is_nan(dtype, bits) ? is_nan(dtype, again) : again == bits) << bits;
    }
  }
}

TEST_P(Convert, NansInfinitiesZerosAndSubnormals) {
  for_each_conversion([&](Dtype to, Dtype from) { check_values(to, from, special_values(from)); });
  expect_served({rows, tiled, indexed, blocked});
}

TEST_P(Convert, EverySixteenBitNumber) {
  for_each_conversion([&](Dtype to, Dtype from) {
    if (size_of(from) == 2) check_values(to, from, every_16_bit_pattern());
  });
}

TEST_P(Convert, TiesGoToEvenAndNothingRoundsTwice) {
  Random random(21);
  for_each_conversion([&](Dtype to, Dtype from) {
    if (size_of(to) >= size_of(from)) return;
    Values narrow = size_of(to) == 2 && !brief() ? every_16_bit_pattern() : special_values(to);
    for (int i = 0; i < 5000; ++i) narrow.push_back(random.bits() >> (64 - 8 * size_of(to)));
    check_values(to, from, around_ties(to, from, narrow));
  });
}

TEST_P(Convert, SmallStridedArrays) {
  Random random(22);
  for (int i = 0; i < cases(40); ++i) {
    for_each_conversion([&](Dtype to, Dtype from) {
      check_families(random_copy(random, to, from, small_count(random)));
    });
  }
  expect_served({rows, tiled, indexed, blocked});
}

TEST_P(Convert, MediumStridedArrays) {
  Random random(23);
  for (int i = 0; i < (brief() ? 1 : 2); ++i) {
    for_each_conversion([&](Dtype to, Dtype from) {
      check_families(random_copy(random, to, from, medium_count(random, Dtype::f32)));
    });
  }
  expect_served({tiled, indexed, blocked});
}

TEST_P(Convert, EveryCandidatePlan) {
  Random random(24);
  for (int i = 0; i < (brief() ? 1 : 4); ++i) {
    for_each_conversion([&](Dtype to, Dtype from) {
      check_candidates(random_copy(random, to, from, i == 3 ? 200'000 : small_count(random)));
    });
  }
  expect_served({tiled, indexed, blocked});
}

RESTRIDE_ON_EVERY_SPACE(Convert);

}  // namespace
}  // namespace restride::test
