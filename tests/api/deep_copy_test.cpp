// restride::deep_copy, and the containers other than View, in device and host memory.
#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>

// Ahead of the containers, whose overloads it must find all the same.
#include <restride/restride.hpp>

#include <Kokkos_Bitset.hpp>
#include <Kokkos_DualView.hpp>
#include <Kokkos_DynRankView.hpp>
#include <Kokkos_DynamicView.hpp>
#include <Kokkos_OffsetView.hpp>

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>
#if __has_include(<mdspan>)
#include <mdspan>
#endif

#include "api/small_views.hpp"

namespace restride::test {

using Exec = Kokkos::DefaultExecutionSpace;
using HostExec = Kokkos::DefaultHostExecutionSpace;
using Device = Exec::memory_space;
using Host = Kokkos::HostSpace;
using Left = Kokkos::LayoutLeft;
using Right = Kokkos::LayoutRight;
using Ints = std::vector<int>;

template <class T, class Space = Device>
using Run = Kokkos::View<T*, Space>;
template <class Layout, class Space = Device>
using Matrix = Kokkos::View<int**, Layout, Space>;
using Strided = Matrix<Kokkos::LayoutStride>;

/// Assignment adds one.
struct Counter {
  int value = 0;
  Counter() = default;
  Counter(const Counter&) = default;
  KOKKOS_FUNCTION Counter& operator=(const Counter& other) {
    value = other.value + 1;
    return *this;
  }
};

namespace {

const Ints in_order{0, 1, 2, 3, 4, 5};
/// A numbered (2, 3) LayoutRight matrix, stored in LayoutLeft.
const Ints by_columns{0, 3, 1, 4, 2, 5};

class DeepCopy : public testing::Test {
 protected:
  Matrix<Left> left() { return device_.make<Matrix<Left>>(2, 3); }

  Exec exec_;
  Arena<Device> device_;
  Arena<Host> host_;
  Matrix<Right> rows_ = numbered(device_.make<Matrix<Right>>(2, 3));
  Matrix<Right, Host> host_rows_ = numbered(host_.make<Matrix<Right, Host>>(2, 3));
};

TEST_F(DeepCopy, TakesAnyInstanceWithAnyMemory) {
  const auto check = [&](const auto&... exec) {
    const auto into = [&](const auto& dst, const auto& src) {
      restride::deep_copy(exec..., dst, 7.9);
      EXPECT_EQ(stored(dst), Ints(6, 7));
      restride::deep_copy(exec..., dst, src);
      EXPECT_EQ(stored(dst), by_columns);
    };
    into(left(), rows_);
    into(left(), host_rows_);
    into(host_.make<Matrix<Left, Host>>(2, 3), rows_);
    into(host_.make<Matrix<Left, Host>>(2, 3), host_rows_);
  };
  check();
  check(exec_);
  check(HostExec());
}

TEST_F(DeepCopy, MovesScalarsBothWays) {
  const auto one = device_.make<Kokkos::View<double, Device>>();
  const auto other = host_.make<Kokkos::View<double, Host>>();
  double value = 0;
  restride::deep_copy(one, 3);
  restride::deep_copy(other, one);
  restride::deep_copy(value, other);
  EXPECT_EQ(value, 3);
  restride::deep_copy(exec_, one, {});
  restride::deep_copy(exec_, value, one);
  exec_.fence();
  EXPECT_EQ(value, 0);

  using Complex = Kokkos::complex<float>;
  const auto z = device_.make<test::Run<Complex>>(2);
  restride::deep_copy(z, {1, 2});
  EXPECT_EQ(stored(z), std::vector<Complex>(2, {1, 2}));
  restride::deep_copy(z, numbered(device_.make<test::Run<double>>(2)));
  EXPECT_EQ(stored(z), (std::vector<Complex>{{0, 0}, {1, 0}}));
}

TEST_F(DeepCopy, SkipsUnallocatedAndEmptyViews) {
  restride::deep_copy(Matrix<Left>(), Matrix<Right>());
  restride::deep_copy(exec_, Matrix<Left>(), 1);
  restride::deep_copy(Kokkos::View<double, Device>(), 1);
  restride::deep_copy(Matrix<Left>(rows_.data(), 0, 3), Matrix<Right>(rows_.data() + 1, 0, 3));
  restride::deep_copy(rows_, Matrix<Left>(static_cast<int*>(nullptr), 2, 3));
  EXPECT_EQ(stored(rows_), in_order);
}

TEST_F(DeepCopy, ThrowsWhatKokkosThrows) {
  EXPECT_THROW(restride::deep_copy(rows_, device_.make<Matrix<Left>>(3, 2)), std::runtime_error);
  EXPECT_THROW(restride::deep_copy(exec_, rows_, Matrix<Left>()), std::runtime_error);
  EXPECT_THROW(restride::deep_copy(rows_, Matrix<Left>(rows_.data() + 1, 2, 3)),
               std::runtime_error);
  EXPECT_EQ(stored(rows_), in_order);
}

TEST_F(DeepCopy, TakesTheOverlapThatKokkosTakes) {
  restride::deep_copy(rows_, Matrix<Left>(rows_.data(), 2, 3));
  restride::deep_copy(exec_, rows_, Matrix<Left>(rows_.data(), 2, 3));
  EXPECT_EQ(stored(rows_), in_order);

  const Kokkos::LayoutStride two_columns(2, 3, 2, 1);
  restride::deep_copy(exec_, Strided(rows_.data(), two_columns),
                      Strided(rows_.data() + 1, two_columns));
  EXPECT_EQ(stored(rows_), (Ints{1, 2, 2, 4, 5, 5}));

  restride::deep_copy(Strided(rows_.data(), Kokkos::LayoutStride(2, 1, 3, 1)), 9);
  EXPECT_EQ(stored(rows_), (Ints{9, 9, 9, 9, 5, 5}));
  restride::deep_copy(Strided(rows_.data(), Kokkos::LayoutStride(2, 0, 3, 1)), host_rows_);
  EXPECT_EQ(stored(rows_), (Ints{3, 4, 5, 9, 5, 5}));
}

TEST_F(DeepCopy, LeavesToKokkosWhatOnlyItCanDo) {
  using Spaced = Kokkos::View<Counter*, Kokkos::LayoutStride, Device>;
  const auto counters = device_.make<test::Run<Counter>>(2);
  restride::deep_copy(counters, device_.make<Spaced>(Kokkos::LayoutStride(2, 2)));
  EXPECT_EQ(stored(counters)[1].value, 1);

  using Atomic = Kokkos::View<int, Device, Kokkos::MemoryTraits<Kokkos::Atomic>>;
  restride::deep_copy(Atomic(rows_.data()), Atomic(rows_.data() + 4));
  EXPECT_EQ(stored(rows_)[0], 4);
}

template <class... Args>
concept Compiles = requires(Args&... args) {
  restride::deep_copy(args...);
};
static_assert(Compiles<Kokkos::Bitset<Exec>, Kokkos::Bitset<HostExec>>);
static_assert(Compiles<Kokkos::Experimental::DynamicView<int*>, Kokkos::View<int*>>);
static_assert(!Compiles<int, int> && !Compiles<Strided> && !Compiles<Strided, std::string>);

static_assert(detail::PlainCopy<Exec, Kokkos::DynRankView<float>, Strided>);
static_assert(detail::PlainFill<Strided, double>);
static_assert(!detail::PlainCopy<Exec, Run<half_t>, Run<double>>);
static_assert(!detail::PlainView<Kokkos::View<int*, Kokkos::MemoryTraits<Kokkos::Atomic>>>);

TEST_F(DeepCopy, TakesPairs) {
  using Pair = std::pair<int, double>;
  const auto pairs = device_.make<test::Run<Pair>>(2);
  const auto copies = host_.make<test::Run<Pair, Host>>(2);
  restride::deep_copy(pairs, {1, 2.5});
  restride::deep_copy(copies, pairs);
  EXPECT_EQ(stored(copies), std::vector<Pair>(2, {1, 2.5}));

  using Nested = Kokkos::pair<Kokkos::complex<double>, int>;
  const auto nested = device_.make<test::Run<Nested>>(2);
  restride::fill(nested, Kokkos::pair(1.5, 4));
  EXPECT_EQ(stored(nested)[1].first.real(), 1.5);
  EXPECT_EQ(stored(nested)[1].second, 4);
}

TEST_F(DeepCopy, TakesDynRankViews) {
  using Dynamic = Kokkos::DynRankView<int, Left, Device>;
  const auto matrix = device_.make<Dynamic>(2, 3);
  restride::deep_copy(exec_, matrix, rows_);
  EXPECT_EQ(stored(matrix), by_columns);
  restride::deep_copy(matrix, 4);
  restride::deep_copy(exec_, host_rows_, matrix);
  EXPECT_EQ(stored(host_rows_), Ints(6, 4));
  EXPECT_THROW(restride::deep_copy(exec_, matrix, device_.make<Dynamic>(2, 3, 1)),
               std::runtime_error);

  int value = 0;
  restride::deep_copy(value, Dynamic(rows_.data() + 5));
  EXPECT_EQ(value, 5);

  restride::add(matrix, matrix, rows_);
  EXPECT_EQ(stored(matrix), (Ints{4, 7, 5, 8, 6, 9}));
  EXPECT_THROW(restride::copy(device_.make<Dynamic>(6), rows_), Error);
}

TEST_F(DeepCopy, TakesOffsetViews) {
  const auto columns = left();
  const Kokkos::Experimental::OffsetView<int**, Left, Device> offset(columns, {-1, 5});
  restride::deep_copy(offset, rows_);
  EXPECT_EQ(stored(columns), by_columns);
  restride::copy(rows_, flipped(offset, {1}));
  EXPECT_EQ(stored(rows_), (Ints{2, 1, 0, 5, 4, 3}));
  restride::deep_copy(offset, 8);
  restride::deep_copy(host_rows_, offset);
  EXPECT_EQ(stored(host_rows_), Ints(6, 8));
}

TEST_F(DeepCopy, TakesDualViewsAndMarksThem) {
  using Dual = Kokkos::DualView<int**, Left, Exec>;
  constexpr bool two_sides = !std::is_same_v<Device, Host>;
  const auto make = [&] {
    const auto view = device_.make<Dual::t_dev>(2, 3);
    return Dual(view, two_sides ? host_.make<Dual::t_host>(2, 3) : Dual::t_host(view.data(), 2, 3));
  };
  Dual a = make();
  Dual b = make();
  restride::copy(HostExec(), a, host_rows_);
  EXPECT_EQ(a.need_sync_device(), two_sides);
  restride::deep_copy(b, a);
  EXPECT_EQ(stored(b.view_host()), by_columns);
  EXPECT_EQ(b.need_sync_device(), two_sides);
  restride::add(b, a, scaled(2, b));
  EXPECT_EQ(stored(b.view_host()), (Ints{0, 9, 3, 12, 6, 15}));

  a.clear_sync_state();
  b.clear_sync_state();
  restride::fill(a, 6);
  EXPECT_EQ(a.need_sync_host(), two_sides);
  restride::deep_copy(exec_, b, a);
  EXPECT_EQ(stored(b.view_device()), Ints(6, 6));
  EXPECT_EQ(b.need_sync_host(), two_sides);

  b.clear_sync_state();
  const Plan plan = plan_copy(exec_, b, rows_);
  EXPECT_FALSE(b.need_sync_host());
  execute(exec_, plan, b, rows_);
  EXPECT_EQ(stored(b.view_device()), by_columns);
  EXPECT_EQ(b.need_sync_host(), two_sides);
  EXPECT_THROW(restride::copy(flipped(b), rows_), Error);
}

#if defined(KOKKOS_ENABLE_IMPL_MDSPAN) && KOKKOS_VERSION >= 40400
struct EveryOther : Kokkos::default_accessor<int> {
  static int& access(int* data, std::size_t i) { return data[2 * i]; }
};

TEST_F(DeepCopy, CopyTakesKokkosMdspans) {
  using Extents = Kokkos::dextents<int, 2>;
  Ints values(12);
  const Kokkos::mdspan<int, Extents, Kokkos::layout_left> columns(values.data(), 2, 3);
  restride::copy(columns, rows_.to_mdspan());
  EXPECT_EQ(Ints(values.begin(), values.begin() + 6), by_columns);

  const Kokkos::mdspan<int, Extents> unplaced(rows_.data(), 3, 2);
  restride::permute(describe(unplaced, describe(rows_).memory), columns, {1, 0});
  EXPECT_EQ(stored(rows_), by_columns);

  const Kokkos::mdspan<int, Extents, Kokkos::layout_stride> spaced(
      values.data() + 6, {Extents(2, 2), std::array{1, 4}});
  restride::fill(spaced, 9);
  restride::fill(Kokkos::mdspan<int, Kokkos::extents<int>>(values.data()), 8);
  EXPECT_EQ(values, (Ints{8, 3, 1, 4, 2, 5, 9, 9, 0, 0, 9, 9}));

  const Kokkos::mdspan<int, Extents, Kokkos::layout_left, EveryOther> odd(values.data(), 2, 3);
  EXPECT_THROW(restride::fill(odd, 1), Error);
}
#endif

#ifdef __cpp_lib_mdspan
TEST_F(DeepCopy, CopyTakesStandardMdspans) {
  const auto columns = left();
  restride::copy(columns, std::mdspan(in_order.data(), 2, 3));
  EXPECT_EQ(stored(columns), by_columns);
}
#endif

TEST_F(DeepCopy, FillTakesElementsOfAnySize) {
  const auto check = [&]<class T>(const T& value) {
    const auto all = device_.make<test::Run<T>>(5);
    Array every_other = describe(all);
    every_other.extents[0] = 3;
    every_other.strides[0] = 2;
    restride::fill(exec_, every_other, value);
    EXPECT_EQ(stored(all), (std::vector<T>{value, {}, value, {}, value}));
    restride::fill(all, {});
    every_other.stride_unit = 1;
    EXPECT_THROW(restride::fill(every_other, value), Error);
    EXPECT_EQ(stored(all), std::vector<T>(5));
  };
  check(std::array<char, 3>{1, 2, 1});
  check(std::array<double, 6>{1, 2, 3, 4, 1, 2});

  restride::fill(rows_, std::integral_constant<int, 4>());
  EXPECT_EQ(stored(rows_), Ints(6, 4));
}

/// The callbacks take no context.
std::string events;

/// In order: "(" and ")" around a deep copy, "k" for kernels and "f" for fences.
template <class Action>
std::string watch(const Action& action) {
  namespace tools = Kokkos::Tools::Experimental;
  using Handle = Kokkos::Tools::SpaceHandle;
  const auto before = tools::get_callbacks();
  events.clear();
  tools::set_begin_deep_copy_callback([](Handle, const char*, const void*, Handle, const char*,
                                         const void*, std::uint64_t) { events += '('; });
  tools::set_end_deep_copy_callback([] { events += ')'; });
  tools::set_begin_parallel_for_callback([](const char*, std::uint32_t, std::uint64_t*) {
    if (!events.ends_with('k')) events += 'k';
  });
  tools::set_begin_fence_callback([](const char* label, std::uint32_t, std::uint64_t*) {
    // Kokkos itself fences around each kernel for as long as a tool listens.
    if (!std::string_view(label).starts_with("Kokkos::Tools") && !events.ends_with('f')) {
      events += 'f';
    }
  });
  action();
  tools::set_callbacks(before);
  return events;
}

TEST_F(DeepCopy, WaitsAsKokkosDoes) {
  const auto dst = left();
  restride::deep_copy(exec_, dst, rows_);
  EXPECT_EQ(watch([&] { restride::deep_copy(exec_, dst, rows_); }), "(k)");
  EXPECT_EQ(watch([&] { restride::deep_copy(exec_, dst, 1); }), "(k)");
  EXPECT_EQ(watch([&] { restride::deep_copy(exec_, dst, dst); }), "()");
  if (KOKKOS_VERSION < 30500) return;  // It tells no tool of its fences.
  EXPECT_EQ(watch([&] { restride::deep_copy(dst, rows_); }), "(fkf)");
  EXPECT_EQ(watch([&] { restride::deep_copy(dst, 1); }), "(fkf)");
  EXPECT_EQ(watch([&] { restride::deep_copy(dst, dst); }), "(f)");
  EXPECT_EQ(watch([&] { restride::deep_copy(Matrix<Left>(), 1); }), "(f)");
  EXPECT_EQ(watch([&] { restride::deep_copy(exec_, Matrix<Left>(), 1); }), "(f)");
}

}  // namespace
}  // namespace restride::test

// Unqualified calls, with both namespaces in use, are not ambiguous. Nothing here is instantiated.
namespace unqualified {

using namespace Kokkos;
using namespace restride;

struct Mine {};
int deep_copy(const Mine&, const Mine&);

}  // namespace unqualified

namespace user {

using namespace unqualified;
using Doubles = Kokkos::View<double*>;
using Complexes = Kokkos::View<complex<double>*>;

template <class... Args>
concept Resolves = requires(Args&... args) {
  deep_copy(args...);
  deep_copy(DefaultExecutionSpace(), args...);
};
static_assert(Resolves<Doubles, Doubles> && Resolves<const Doubles, const Doubles>);
static_assert(Resolves<Doubles, double> && Resolves<Doubles, int>);
static_assert(Resolves<double, Kokkos::View<double>>);
static_assert(Resolves<DynRankView<double>, Doubles> && Resolves<DynRankView<double>, double>);
static_assert(Resolves<DynRankView<double>, DynRankView<double>>);
static_assert(Resolves<DualView<double*>, DualView<double*>>);
static_assert(Resolves<Experimental::OffsetView<double*>, Doubles>);
static_assert(std::is_void_v<decltype(deep_copy(std::declval<Complexes>(), {1.0, 2.0}))>);
static_assert(std::is_same_v<decltype(deep_copy(Mine(), Mine())), int>);

}  // namespace user
