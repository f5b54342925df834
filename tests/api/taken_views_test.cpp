// `taken`, `sliced` and `components` as a program uses them, on Views.
#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>

#include <vector>

#include <restride/restride.hpp>

#include "support/expect_error.hpp"

namespace restride::test {
namespace {

using Numbers = std::vector<int>;
using Vector = Kokkos::View<int*>;

Array on_host(Numbers& numbers) {
  return make_array(numbers.data(), Dtype::i32, Memory::host,
                    std::array<std::int64_t, 1>{std::ssize(numbers)},
                    std::array<std::int64_t, 1>{1});
}

Vector vector_of(Numbers numbers) {
  Vector view("numbers", numbers.size());
  copy(view, on_host(numbers));
  return view;
}

/// With the last index fastest.
template <class X>
Numbers values_of(const X& x) {
  const Axes extents = detail::shape_of(detail::outline_of(x));
  std::size_t count = 1;
  for (std::size_t k = 0; k < extents.size(); ++k) count *= extents[k];
  const Vector dense("dense", count);
  copy(reshaped(dense, extents), x);
  Numbers numbers(count);
  copy(on_host(numbers), dense);
  return numbers;
}

auto matrix() { return reshaped(vector_of({0, 1, 10, 11, 20, 21, 30, 31}), {4, 2}); }

static_assert(!std::is_convertible_v<decltype(taken(Vector(), 0, Vector())), Array>);

TEST(TakenViews, AdaptorsApplyToTheList) {
  const auto rows = taken(matrix(), 0, vector_of({3, 0, 2}));
  EXPECT_EQ(values_of(rows), (Numbers{30, 31, 0, 1, 20, 21}));
  EXPECT_EQ(values_of(scaled(2, transposed(rows))), (Numbers{60, 0, 40, 62, 2, 42}));
  EXPECT_EQ(values_of(flipped(conjugated(rows))), (Numbers{21, 20, 1, 0, 31, 30}));
  EXPECT_EQ(values_of(sliced(sliced(rows, 0, 2, 2, -2), 1, 1, 1)), (Numbers{21, 31}));
  EXPECT_EQ(values_of(broadcast(sliced(rows, 0, 0, 1), {1, 2, 2})), (Numbers{30, 31, 30, 31}));
  EXPECT_EQ(values_of(reshaped(rows, {1, 3, 1, 2})), values_of(rows));
  EXPECT_EQ(values_of(broadcast(vector_of({5, 6}), rows)), (Numbers{5, 6, 5, 6, 5, 6}));
  EXPECT_EQ(values_of(components<int>(rows)), values_of(rows));
  EXPECT_EQ(values_of(sliced(rows, 0, 3, 0)), Numbers{});
  EXPECT_EQ(values_of(taken(flipped(matrix()), -1, vector_of({1}))), (Numbers{30, 20, 10, 0}));
  EXPECT_TRUE(throws_naming({"reshaped"}, [&] { reshaped(rows, {6}); }));
  const auto four = taken(vector_of({7, 8}), 0, vector_of({1, 0, 0, 1}));
  EXPECT_TRUE(throws_naming({"no one axis"}, [&] { reshaped(four, {2, 2}); }));
}

struct Triple {
  int at[3];
};

TEST(TakenViews, OutputsTakeEveryCall) {
  const Kokkos::DefaultExecutionSpace exec;
  const auto x = matrix();
  const auto rows = taken(x, 0, unique(vector_of({2, 0})));
  const auto other = matrix();
  const auto columns = taken(sliced(other, 0, 2, 2), 1, vector_of({1, 0}));
  add(exec, rows, rows, columns);
  EXPECT_EQ(values_of(x), (Numbers{31, 31, 10, 11, 41, 41, 30, 31}));
  permute(rows, columns, {1, 0});
  EXPECT_EQ(values_of(x), (Numbers{20, 30, 10, 11, 21, 31, 30, 31}));
  fill(exec, rows, 7);
  EXPECT_EQ(values_of(x), (Numbers{7, 7, 10, 11, 7, 7, 30, 31}));

  const Kokkos::View<Triple*> triples("triples", 2);
  fill(exec, taken(triples, 0, unique(vector_of({1}))), Triple{{1, 2, 3}});
  EXPECT_EQ(values_of(components<int>(triples)), (Numbers{0, 0, 0, 1, 2, 3}));
}

TEST(TakenViews, ACallThatWaitsChecksItsLists) {
  const Vector x = vector_of({1, 2, 3});
  EXPECT_TRUE(throws_naming({"index 3", "numbers"}, [&] {
    fill(taken(x, 0, unique(vector_of({0, 3}))), 0);
  }));
  EXPECT_TRUE(throws_naming({"index 1 twice"}, [&] {
    fill(taken(x, 0, unique(vector_of({1, 1}))), 0);
  }));
  EXPECT_TRUE(throws_naming({"no axis 1"}, [&] { taken(x, 1, x); }));
  EXPECT_TRUE(throws_naming({"rank 1"}, [&] { taken(x, 0, matrix()); }));
  EXPECT_TRUE(throws_naming({"f32"}, [&] { taken(x, 0, Kokkos::View<float*>("list", 1)); }));
  EXPECT_EQ(values_of(x), (Numbers{1, 2, 3}));
}

TEST(TakenViews, HolesAreFilledFromTheTail) {
  const auto x = matrix();
  const Vector holes = vector_of({1, 0});
  const Vector tail = vector_of({2, 3});
  EXPECT_TRUE(throws_naming({"overlap", "fill_holes"},
                            [&] { copy(taken(x, 0, unique(holes)), taken(x, 0, tail)); }));
  EXPECT_TRUE(
      throws_naming({"index 2", "[3, 4)"}, [&] { fill_holes(x, 0, 3, unique(holes), tail); }));
  fill_holes(Kokkos::DefaultExecutionSpace(), x, 0, 2, unique(holes), tail);
  EXPECT_EQ(values_of(x), (Numbers{30, 31, 20, 21, 20, 21, 30, 31}));
  fill_holes(transposed(x), -1, 4, unique(Vector()), Vector());
}

TEST(Sliced, TakesStepsOfEitherSign) {
  const Vector x = vector_of({0, 1, 2, 3, 4, 5, 6});
  EXPECT_EQ(values_of(sliced(x, 0, 2, 3, 2)), (Numbers{2, 4, 6}));
  EXPECT_EQ(values_of(sliced(x, -1, 6, 3, -3)), (Numbers{6, 3, 0}));
  EXPECT_EQ(values_of(sliced(x, 0, 7, 0)), Numbers{});
  for (const auto& bad : std::vector<std::array<int, 3>>{
           {2, 4, 2}, {5, 3, -3}, {-1, 1, 1}, {7, 1, 1}, {0, -1, 1}, {0, 2, 0}})
    EXPECT_TRUE(throws_naming({"no slice"}, [&] { sliced(x, 0, bad[0], bad[1], bad[2]); }));
}

struct Velocity {
  KOKKOS_FUNCTION ~Velocity() { x = 0; }
  double x = 1;
  double y = 2;
};

TEST(Components, AreAFurtherLastAxis) {
  const Kokkos::View<Kokkos::Array<double, 2>*, Kokkos::LayoutRight> x("x", 2);
  const Kokkos::View<const Velocity*> v = Kokkos::View<Velocity*>("v", 2);
  add(components<double>(x), components<double>(x), scaled(3.0, components<double>(v)));
  EXPECT_EQ(values_of(components<double>(x)), (Numbers{3, 6, 3, 6}));
  const Kokkos::View<Kokkos::Array<int, 2>**, Kokkos::LayoutRight, Kokkos::HostSpace> pairs("pairs",
                                                                                            2, 2);
  pairs(1, 0)[0] = 5;
  pairs(0, 1)[1] = 6;
  EXPECT_EQ(values_of(components<int>(pairs)), (Numbers{0, 0, 0, 6, 5, 0, 0, 0}));
  EXPECT_TRUE(throws_naming({"read-only"}, [&] { fill(components<double>(v), 0.0); }));

  const Kokkos::View<Kokkos::complex<double>*> z("z", 1);
  fill(z, Kokkos::complex<double>(4, 5));
  EXPECT_EQ(values_of(components<double>(flipped(z))), (Numbers{4, 5}));
  EXPECT_TRUE(throws_naming({"c128", "f32"}, [&] { components<float>(z); }));
  EXPECT_TRUE(throws_naming({"conjugating"}, [&] { components<double>(conjugated(z)); }));
}

}  // namespace
}  // namespace restride::test
