// The adaptors and fill, with values written out by hand.
#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>

#include <bit>
#include <complex>
#include <limits>
#include <numeric>
#include <vector>

#include <restride/restride.hpp>

#include "support/expect_error.hpp"
#include "support/layout.hpp"

namespace restride::test {
namespace {

using Ints = std::vector<int>;
using Z = std::complex<double>;

template <class T>
Array in_rows(std::vector<T>& values, const Extents& extents) {
  return right(dtype_of<T>, extents).at(reinterpret_cast<std::byte*>(values.data()), Memory::host);
}

/// In the order of the indices, the last fastest.
template <class T = int>
std::vector<T> values_of(const Array& array) {
  const Extents extents(array.extents.begin(), array.extents.begin() + array.rank);
  std::vector<T> values(right(dtype_of<T>, extents).count());
  restride::copy(in_rows(values, extents), array);
  return values;
}

class Adaptors : public testing::Test {
 protected:
  Adaptors() { restride::copy(matrix_, in_rows(numbers_, {2, 3})); }

  Ints numbers_{0, 1, 2, 3, 4, 5};
  Kokkos::View<int**, Kokkos::LayoutRight> matrix_{"matrix", 2, 3};
};

TEST_F(Adaptors, DescribeTheSameMemoryAndCompose) {
  EXPECT_EQ(values_of(flipped(matrix_, {-1})), (Ints{2, 1, 0, 5, 4, 3}));
  EXPECT_EQ(values_of(flipped(matrix_)), (Ints{5, 4, 3, 2, 1, 0}));
  EXPECT_EQ(values_of(transposed(matrix_)), (Ints{0, 3, 1, 4, 2, 5}));
  EXPECT_EQ(values_of(transposed(matrix_, {-1, -2})), (Ints{0, 3, 1, 4, 2, 5}));
  EXPECT_EQ(values_of(scaled(-1.0, flipped(matrix_, {0}))), (Ints{-3, -4, -5, 0, -1, -2}));
  EXPECT_EQ(values_of(scaled(2, conjugated(scaled(3, matrix_)))), (Ints{0, 6, 12, 18, 24, 30}));
  EXPECT_EQ(values_of(transposed(reshaped(matrix_, {3, -1}))), (Ints{0, 2, 4, 1, 3, 5}));
  EXPECT_EQ(values_of(broadcast(Kokkos::subview(matrix_, 1, Kokkos::ALL), matrix_)),
            (Ints{3, 4, 5, 3, 4, 5}));
  EXPECT_EQ(
      values_of(broadcast(reshaped(Kokkos::subview(matrix_, Kokkos::ALL, 1), {2, 1}), {1, 2, 2})),
      (Ints{1, 1, 4, 4}));
}

TEST_F(Adaptors, ThoseOfShapeServeADestination) {
  const Kokkos::View<int*> buffer("buffer", 6);
  restride::copy(flipped(reshaped(buffer, {3, 2}), {0}), transposed(matrix_));
  EXPECT_EQ(values_of(describe(buffer)), (Ints{2, 5, 1, 4, 0, 3}));
  add(matrix_, scaled(10, matrix_), broadcast(Kokkos::subview(buffer, std::pair(0, 3)), matrix_));
  EXPECT_EQ(values_of(describe(matrix_)), (Ints{2, 15, 21, 32, 45, 51}));
}

TEST_F(Adaptors, AConjugateCoversTheFactorInsideIt) {
  std::vector<Z> z{{1, 2}};
  const Array array = in_rows(z, {1});
  EXPECT_EQ(values_of<Z>(conjugated(scaled(Z{0, 1}, array)))[0], Z(-2, -1));
  EXPECT_EQ(values_of<Z>(scaled(Kokkos::complex<float>(0, 1), conjugated(array)))[0], Z(2, 1));
  EXPECT_EQ(values_of<Z>(conjugated(conjugated(array)))[0], Z(1, 2));
}

TEST_F(Adaptors, WithoutAFactorEveryOtherBitIsKept) {
  const std::uint64_t signalling = 0x7ff0'0000'0000'0123;
  std::vector<Z> z(100, {std::bit_cast<double>(signalling), std::bit_cast<double>(signalling)});
  const Kokkos::View<Kokkos::complex<double>*> result("result", z.size());
  restride::copy(result, conjugated(scaled(1.0, in_rows(z, {100}))));
  const Z last = values_of<Z>(describe(result)).back();
  EXPECT_EQ(std::bit_cast<std::uint64_t>(last.real()), signalling);
  EXPECT_EQ(std::bit_cast<std::uint64_t>(last.imag()), signalling | std::uint64_t{1} << 63U);
}

TEST_F(Adaptors, RefuseWhatDoesNotFit) {
  EXPECT_TRUE(throws_naming({"(0, -2)", "2"}, [&] { flipped(matrix_, {0, -2}); }));
  EXPECT_TRUE(throws_naming({"(2)", "2"}, [&] { flipped(matrix_, {2}); }));
  EXPECT_TRUE(throws_naming({"(2, 3)", "(3)"}, [&] { broadcast(matrix_, {3}); }));
  EXPECT_TRUE(throws_naming({"(2, 3)", "(4, 3)"}, [&] { broadcast(matrix_, {4, 3}); }));
  EXPECT_TRUE(throws_naming({"(2, 3)", "(4, -1)"}, [&] { reshaped(matrix_, {4, -1}); }));
  EXPECT_TRUE(throws_naming({"negative"}, [&] { reshaped(matrix_, {-1, -1}); }));
  EXPECT_TRUE(throws_naming({"33", "32"}, [&] { reshaped(matrix_, Extents(33, 1)); }));
  EXPECT_TRUE(throws_naming({"without a copy"}, [&] { reshaped(transposed(matrix_), {6}); }));
}

TEST_F(Adaptors, ReshapeExactlyWhereStridesCanDescribeTheResult) {
  Random random(151);
  int refused = 0;
  for (int i = 0; i < cases(2000); ++i) {
    std::array<Extents, 2> shapes{Extents(random.between(1, 4), 1),
                                  Extents(random.between(1, 4), 1)};
    for (const int factor : {2, 2, 3, 2}) {
      for (Extents& shape : shapes) shape[random.below(shape.size())] *= factor;
    }
    const int rank = static_cast<int>(shapes[0].size());
    Layout from = random_source(random, Dtype::u8, shapes[0],
                                random.one_in(2) ? identity(rank) : random_order(random, rank));
    if (random.one_in(4)) from = from.flipped(0);
    const auto offsets = [](const Layout& layout) {
      Extents all;
      for_each_element(std::array{&layout}, [&](auto at) { all.push_back(at[0]); });
      return all;
    };
    // The only strides that could serve are the distances to the first element's neighbours.
    Layout to = right(Dtype::u8, shapes[1]);
    to.start = from.start;
    for (std::int64_t& stride : to.strides) stride = offsets(from)[stride % 24] - from.start;
    std::vector<std::byte> memory(from.end());
    const auto reshape = [&] { return reshaped(from.at(memory.data(), Memory::host), shapes[1]); };
    if (offsets(to) == offsets(from)) {
      std::copy_n(reshape().strides.begin(), to.rank(), to.strides.begin());
      ASSERT_EQ(offsets(to), offsets(from)) << from << " to " << to;
    } else {
      ASSERT_THROW(reshape(), Error) << from << " to " << to;
      ++refused;
    }
  }
  EXPECT_GT(refused, cases(2000) / 10);
}

TEST(Conversions, OfFloatsToIntegersSaturate) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  std::vector<float> x{-1.9F, 2.9F, 300, -3e9F, infinity, std::numeric_limits<float>::quiet_NaN()};
  constexpr int most = std::numeric_limits<int>::max();
  EXPECT_EQ(values_of<int>(in_rows(x, {6})), (Ints{-1, 2, 300, -most - 1, most, 0}));
  EXPECT_EQ(values_of<std::uint8_t>(in_rows(x, {6})),
            (std::vector<std::uint8_t>{0, 2, 255, 0, 255, 0}));
}

TEST(Conversions, OfViewsKeepTheNumbers) {
  const Kokkos::View<unsigned*> large("large", 2);
  const Kokkos::View<long*> wide("wide", 2);
  const Kokkos::View<long long*> wider("wider", 2);
  const Kokkos::View<Kokkos::complex<float>*> z("z", 2);
  restride::fill(large, 4'000'000'000U);
  restride::copy(wide, large);
  restride::copy(wider, wide);
  EXPECT_EQ(values_of<long long>(describe(wider)), std::vector<long long>(2, 4'000'000'000));
  restride::fill(z, 1.5);
  EXPECT_EQ(values_of<Z>(describe(z)), std::vector<Z>(2, 1.5));
}

TEST_F(Adaptors, FillWritesOnlyItsElementsFromAnyInstance) {
  const Kokkos::DefaultExecutionSpace exec;
  restride::fill(exec, Kokkos::subview(matrix_, Kokkos::ALL, 1), -7.9);
  restride::fill(exec, in_rows(numbers_, {2}), 9);
  exec.fence();
  restride::fill(Kokkos::DefaultHostExecutionSpace(), Kokkos::subview(matrix_, 1, 2), true);
  EXPECT_EQ(values_of(describe(matrix_)), (Ints{0, -7, 2, 3, -7, 1}));
  EXPECT_EQ(numbers_, (Ints{9, 9, 2, 3, 4, 5}));
}

TEST_F(Adaptors, ACopyTakesAnyInstanceWithAnyMemory) {
  Ints down(6);
  Ints across(6);
  restride::copy(Kokkos::DefaultHostExecutionSpace(), in_rows(down, {3, 2}), transposed(matrix_));
  restride::copy(Kokkos::DefaultExecutionSpace(), in_rows(across, {3, 2}), in_rows(down, {3, 2}));
  Kokkos::fence();
  EXPECT_EQ(across, (Ints{0, 3, 1, 4, 2, 5}));
}

}  // namespace
}  // namespace restride::test
