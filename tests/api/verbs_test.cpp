// multiply, minimum and maximum, and what factors of 0 and 1 do in every verb.
#include <cmath>
#include <limits>

#include <restride/detail/adapt.hpp>

#include "support/cases.hpp"
#include "support/fixture.hpp"
#include "support/numbers.hpp"

namespace restride::test {
namespace {

using enum Kernel;
using Doubles = std::vector<double>;

constexpr double nan = std::numeric_limits<double>::quiet_NaN();

template <class T>
class Numbers {
 public:
  Numbers(const Space& space, Dtype dtype, const std::vector<T>& values)
      : space_(space), memory_(space.memory(), values.size() * sizeof(T)) {
    memory_.write(0, std::as_bytes(std::span(values)));
    array = right(dtype, {std::ssize(values)}).at(memory_.data(), memory_.memory());
  }

  [[nodiscard]] Array times(double factor) const { return detail::scale(factor, array); }

  [[nodiscard]] std::vector<T> values() const {
    space_.fence();
    std::vector<T> all(memory_.size() / sizeof(T));
    memory_.read(0, std::as_writable_bytes(std::span(all)));
    return all;
  }

  Array array;

 private:
  const Space& space_;
  Allocation memory_;
};

class Verbs : public PropertyTest {
 protected:
  [[nodiscard]] Numbers<double> doubles(const Doubles& values) const {
    return {space(), Dtype::f64, values};
  }

  /// With each NaN as -99, so that it compares.
  [[nodiscard]] Doubles result(Verb verb, const Array& a, const Array& b) const {
    const auto c = doubles(Doubles(a.extents[0], 77));
    space().run({.dst = c.array, .src = a, .addend = b, .verb = verb}, {});
    Doubles values = c.values();
    std::ranges::replace_if(
        values, [](double x) { return std::isnan(x); }, -99);
    return values;
  }
};

TEST_P(Verbs, GiveNumPysValues) {
  const auto a = doubles({1, -2, nan, 4});
  const auto b = doubles({3, -5, 6, nan});
  EXPECT_EQ(result(Verb::multiply, a.array, b.array), (Doubles{3, 10, -99, -99}));
  EXPECT_EQ(result(Verb::minimum, a.array, b.array), (Doubles{1, -5, -99, -99}));
  EXPECT_EQ(result(Verb::maximum, a.times(-4), b.array), (Doubles{3, 8, -99, -99}));
}

TEST_P(Verbs, InEveryTypeAndLayout) {
  Random random(240);
  for (int i = 0; i < cases(540); ++i) {
    const Dtype dtype = number_types[i % number_types.size()];
    Case spec = random_add(random, dtype, i % 91 == 0 ? 300'000 : small_count(random) / 2 + 1);
    spec.verb = binary_verbs[1 + i / number_types.size() % (binary_verbs.size() - 1)];
    if (random.one_in(4)) spec.src.factor = random.pick({-1.0, 3.0, 0.5, 0.0});
    if (random.one_in(6)) {
      spec.addend = spec.dst;
      spec.addend_with_dst = true;
    }
    check_families(spec);
  }
  expect_served({contiguous, rows, tiled, indexed, blocked});
}

TEST_P(Verbs, OnEveryPairOfSpecialValues) {
  for (const Verb verb : binary_verbs) {
    for (const Dtype dtype : number_types) {
      const Dtype scalar = scalar_of(dtype);
      const std::uint64_t top = std::uint64_t{1} << (8 * size_of(scalar) - 1);
      std::vector<std::uint64_t> values{0, 1, top - 1, top, top | (top - 1)};
      if (std::ranges::count(real_types, scalar) > 0) values = special_values(scalar);
      if (dtype == Dtype::boolean) values.resize(2);
      // One value more on one side, so that each meets each.
      Case spec{.dst = right(dtype, {1100}),
                .src = right(dtype, {1100}),
                .addend = right(dtype, {1100}),
                .src_values = values,
                .addend_values = values,
                .verb = verb};
      spec.addend_values.push_back(0);
      check_families(spec);
    }
  }
}

TEST_P(Verbs, DoNotReadAnInputWhoseFactorIsZero) {
  const auto x = doubles({1, -2, nan});
  Array nowhere = x.times(0);
  nowhere.data = nullptr;
  EXPECT_EQ(result(Verb::add, x.times(2), nowhere), (Doubles{2, -4, -99}));
  EXPECT_EQ(result(Verb::add, nowhere, x.array), (Doubles{1, -2, -99}));
  EXPECT_EQ(result(Verb::add, nowhere, nowhere), (Doubles{0, 0, 0}));
  EXPECT_EQ(result(Verb::multiply, nowhere, x.array), (Doubles{0, 0, -99}));
  EXPECT_EQ(result(Verb::maximum, x.array, nowhere), (Doubles{1, 0, -99}));
  space().run({x.array, nowhere}, {});
  EXPECT_EQ(x.values(), (Doubles{0, 0, 0}));
}

TEST_P(Verbs, FillWithTheSignOfAZero) {
  const auto x = doubles({1, 2, 3});
  for (double zero : {0.0, -0.0, 0.0}) {
    space().fill(x.array, {&zero, Dtype::f64, sizeof zero}, {});
    for (const double value : x.values())
      EXPECT_TRUE(value == 0 && std::signbit(value) == std::signbit(zero));
  }
}

TEST_P(Verbs, GiveAxpbyOnAnOutputOfNaNs) {
  const auto x = doubles({1, 2, 3});
  const auto y = doubles({nan, nan, nan});
  space().run({y.array, x.times(2), y.times(0)}, {});
  EXPECT_EQ(y.values(), (Doubles{2, 4, 6}));
}

TEST_P(Verbs, KeepTheirOrderInABatchWhateverTheirFactors) {
  const auto x = doubles({1, 2, 3});
  for (const double first : {0.0, 1.0, 2.0}) {
    const auto y = doubles({nan, nan, nan});
    detail::BatchList batch;
    batch.append({Verb::add, 3, {y.array, x.times(first), y.times(0)}});
    batch.append({Verb::add, 3, {y.array, y.array, x.array}});
    batch.append({Verb::add, 3, {y.array, y.array, x.times(0)}});
    batch.append({Verb::multiply, 3, {y.array, x.array, y.array}});
    batch.append({Verb::maximum, 3, {y.array, y.array, x.times(2)}});
    space().execute(space().plan(batch, {}));
    EXPECT_EQ(y.values(), (Doubles{std::max(first + 1, 2.0), 4 * (first + 1), 9 * (first + 1)}));
  }
}

TEST_P(Verbs, ComputeWithAFactorOfOneAsWithItsNeighbours) {
  const Numbers<std::uint8_t> bytes(space(), Dtype::u8, {200});
  const Numbers<float> sum(space(), Dtype::f32, {0});
  for (const auto& [factor, expected] : {std::pair{0.999, 399.8}, {1.0, 400.0}, {1.001, 400.2}}) {
    space().run({sum.array, bytes.array, bytes.times(factor)}, {});
    EXPECT_NEAR(sum.values()[0], expected, 1e-3);
  }
  space().run({sum.array, bytes.array, bytes.array}, {});
  EXPECT_EQ(sum.values()[0], 144);
}

RESTRIDE_ON_EVERY_SPACE(Verbs);

}  // namespace
}  // namespace restride::test
