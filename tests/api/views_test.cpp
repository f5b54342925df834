// The View interface: layouts, subviews, element types and mirrors.
#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>

#include <array>
#include <complex>
#include <cstdint>
#include <utility>
#include <vector>

#include <restride/mirror.hpp>
#include <restride/restride.hpp>

namespace restride::test {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Left = Kokkos::LayoutLeft;
using Right = Kokkos::LayoutRight;
using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;

static_assert(sizeof(half_t) == 2 && dtype_of<half_t> == Dtype::f16);
static_assert(sizeof(bhalf_t) == 2 && dtype_of<bhalf_t> == Dtype::bf16);
static_assert(dtype_of<const Kokkos::complex<float>> == Dtype::c64);
static_assert(dtype_of<std::complex<double>> == Dtype::c128);
static_assert(dtype_of<long long> == Dtype::i64 && dtype_of<unsigned> == Dtype::u32);
static_assert(dtype_of<bool> == Dtype::boolean);

// Views are filled and read as the flat run of their span, which takes no kernel to compile.

template <class V>
auto flat(const V& view) {
  return Kokkos::View<char*, typename V::memory_space, Unmanaged>(
      reinterpret_cast<char*>(const_cast<typename V::non_const_value_type*>(view.data())),
      view.span() * sizeof(typename V::value_type));
}

template <class T>
auto flat(std::vector<T>& values) {
  return Kokkos::View<char*, Kokkos::HostSpace, Unmanaged>(reinterpret_cast<char*>(values.data()),
                                                           values.size() * sizeof(T));
}

template <class T, class V>
void write(const V& view, std::vector<T> values) {
  Kokkos::deep_copy(flat(view), flat(values));
}

template <class T, class V>
std::vector<T> read(const V& view) {
  std::vector<T> values(flat(view).size() / sizeof(T));
  Kokkos::deep_copy(flat(values), flat(view));
  return values;
}

/// Each element holds its place in memory.
template <class V>
V counting(const V& view) {
  std::vector<typename V::value_type> values(view.span());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<int>(i);
  write(view, values);
  return view;
}

using Ints = std::vector<int>;
const Ints transposed_2x3{0, 3, 1, 4, 2, 5};

TEST(Views, CopyBetweenLayoutsQueuedAndBlocking) {
  const Kokkos::View<const int**, Right> src = counting(Kokkos::View<int**, Right>("src", 2, 3));
  const Kokkos::View<int**, Left> queued("queued", 2, 3);
  const Kokkos::View<int[2][3], Left> fixed("fixed");
  restride::copy(Exec(), queued, src);
  restride::copy(Kokkos::View<int**, Left, Unmanaged>(fixed.data(), 2, 3), src);
  EXPECT_EQ(read<int>(queued), transposed_2x3);
  EXPECT_EQ(read<int>(fixed), transposed_2x3);
}

TEST(Views, OnTheHostInAnyBuild) {
  const auto src = counting(Kokkos::View<int**, Right, Kokkos::HostSpace>("src", 2, 3));
  const Kokkos::View<int**, Left, Kokkos::HostSpace> dst("dst", 2, 3);
  restride::add(dst, src, src);
  EXPECT_EQ(read<int>(dst), (Ints{0, 6, 2, 8, 4, 10}));
  restride::copy(Kokkos::DefaultHostExecutionSpace(), dst, src);
  EXPECT_EQ(read<int>(dst), transposed_2x3);
}

TEST(Views, PermuteAsNumpyDoes) {
  // np.arange(12).reshape(2, 3, 2).transpose(2, 0, 1).ravel()
  const Ints expected{0, 2, 4, 6, 8, 10, 1, 3, 5, 7, 9, 11};
  const auto src = counting(Kokkos::View<int***, Right>("src", 2, 3, 2));
  const auto permuted = [&](const Axes& axes) {
    const Kokkos::View<int***, Right> dst("dst", 2, 2, 3);
    restride::permute(Exec(), dst, src, axes);
    return read<int>(dst);
  };
  EXPECT_EQ(permuted({2, 0, 1}), expected);
  EXPECT_EQ(permuted(std::array<std::size_t, 3>{2, 0, 1}), expected);
  EXPECT_EQ(permuted(Ints{2, 0, 1}), expected);
  EXPECT_THROW(permuted({1, 2, 0}), Error);
}

TEST(Views, OfRank0And8) {
  const Kokkos::View<double> a("a");
  const Kokkos::View<double> b("b");
  write<double>(a, {1.5});
  restride::copy(b, a);
  restride::add(b, b, a);
  EXPECT_EQ(read<double>(b), std::vector{3.0});

  const auto src = counting(Kokkos::View<int********, Right>("src", 2, 1, 1, 1, 1, 1, 1, 3));
  const Kokkos::View<int********, Left> dst("dst", 2, 1, 1, 1, 1, 1, 1, 3);
  restride::copy(dst, src);
  EXPECT_EQ(read<int>(dst), transposed_2x3);
}

TEST(Views, EmptyOrUnallocated) {
  EXPECT_NO_THROW(restride::copy(Kokkos::View<int**, Left>("dst", 0, 3),
                                 Kokkos::View<int**, Right>("src", 0, 3)));
  EXPECT_NO_THROW(restride::copy(Kokkos::View<int**, Left>(), Kokkos::View<int**, Right>()));
  EXPECT_THROW(restride::copy(Kokkos::View<int>(), Kokkos::View<int>("src")), Error);
}

TEST(Views, SubviewsAndLayoutStride) {
  const auto grid = counting(Kokkos::View<int***, Right>("grid", 3, 2, 4));
  const auto face = Kokkos::subview(grid, std::pair{1, 3}, 1, std::pair{1, 4});
  const Kokkos::View<int**, Kokkos::LayoutStride> packed("packed",
                                                         Kokkos::LayoutStride(2, 1, 3, 2));
  restride::copy(packed, face);
  EXPECT_EQ(read<int>(packed), (Ints{13, 21, 14, 22, 15, 23}));

  const Kokkos::View<int**, Kokkos::LayoutStride> other("other", Kokkos::LayoutStride(2, 3, 3, 1));
  restride::copy(other, packed);
  EXPECT_EQ(read<int>(other), (Ints{13, 14, 15, 21, 22, 23}));
}

TEST(Views, PaddingStaysUntouched) {
  // Kokkos pads only an extent that is several cache lines long.
  for (const std::size_t height : {11, 67}) {
    const Kokkos::View<double**, Left> padded(
        Kokkos::view_alloc(std::string("padded"), Kokkos::AllowPadding), height, 7);
    const auto dense = counting(Kokkos::View<double**, Right>("dense", height, 7));
    std::vector<double> expected(padded.span(), -1.0);
    write(padded, expected);
    restride::copy(padded, dense);
    for (std::size_t i = 0; i < height * 7; ++i) {
      expected[i / 7 + i % 7 * padded.stride(1)] = static_cast<double>(i);
    }
    EXPECT_EQ(read<double>(padded), expected);

    const Kokkos::View<double**, Right> back("back", height, 7);
    restride::copy(back, padded);
    EXPECT_EQ(read<double>(back), read<double>(dense));
  }
}

/// Unmanaged, since Kokkos would construct the elements of some of these types in a kernel.
template <class T, class Layout>
auto view_as(const Kokkos::View<char*>& memory, std::size_t height, std::size_t width) {
  return Kokkos::View<T**, Layout, Unmanaged>(reinterpret_cast<T*>(memory.data()), height, width);
}

template <class T, class Part>
void check_add(const std::vector<Part>& terms, const std::vector<Part>& sums) {
  const Kokkos::View<char*> a("a", terms.size() * sizeof(Part));
  const Kokkos::View<char*> c("c", a.size());
  write(a, terms);
  const std::size_t width = a.size() / sizeof(T);
  restride::add(view_as<T, Left>(c, 1, width), view_as<const T, Right>(a, 1, width),
                view_as<T, Left>(a, 1, width));
  EXPECT_EQ(read<Part>(c), sums);
}

TEST(Views, AddHalfComplexAndUnsignedElements) {
  check_add<half_t, std::uint16_t>({0x3c00, 0xb800}, {0x4000, 0xbc00});
  check_add<bhalf_t, std::uint16_t>({0x3f80, 0xbf00}, {0x4000, 0xbf80});
  check_add<Kokkos::complex<float>, float>({1, 2, 3, 4}, {2, 4, 6, 8});
  check_add<std::complex<double>, double>({1, 2, 3, 4}, {2, 4, 6, 8});
  check_add<unsigned, unsigned>({1, 0x8000'0001}, {2, 2});
}

TEST(Views, CopyStructsAndConvertNumbers) {
  struct Pixel {
    char red, green, blue;
  };
  const auto src = counting(Kokkos::View<char*>("src", 12));
  const Kokkos::View<char*> dst("dst", 12);
  restride::copy(view_as<Pixel, Left>(dst, 2, 2), view_as<Pixel, Right>(src, 2, 2));
  EXPECT_EQ(read<char>(dst), (std::vector<char>{0, 1, 2, 6, 7, 8, 3, 4, 5, 9, 10, 11}));

  restride::copy(view_as<half_t, Left>(dst, 2, 3),
                 counting(Kokkos::View<double**, Right>("numbers", 2, 3)));
  EXPECT_EQ(read<std::uint16_t>(dst),
            (std::vector<std::uint16_t>{0, 0x4200, 0x3c00, 0x4400, 0x4000, 0x4500}));
}

TEST(Mirrors, CopyIntoAnotherLayoutAndSpace) {
  const auto host = counting(Kokkos::View<int* [3], Right, Kokkos::HostSpace>("field", 2));
  const auto device = mirror<Left, Exec>(Exec(), host);
  static_assert(
      std::is_same_v<decltype(device), const Kokkos::View<int* [3], Left, Exec::memory_space>>);
  EXPECT_EQ(device.label(), "field_mirror");
  EXPECT_EQ(read<int>(device), transposed_2x3);

  const auto back = mirror<Right, Kokkos::HostSpace>(Kokkos::View<const int**, Left>(device));
  EXPECT_NE(back.data(), host.data());
  EXPECT_EQ(read<int>(back), read<int>(host));
}

TEST(Mirrors, AreTheViewItselfWhereNothingChanges) {
  const Kokkos::View<int**, Left> matrix("matrix", 2, 3);
  const auto same = mirror<Left, Exec>(matrix);
  EXPECT_EQ(same.data(), matrix.data());
  EXPECT_EQ(matrix.use_count(), 2);

  const Kokkos::View<int*, Left> vector("vector", 5);
  EXPECT_EQ((mirror<Right, Exec>(vector).data()), vector.data());
  const Kokkos::View<int, Left> scalar("scalar");
  EXPECT_EQ((mirror<Right, Exec>(scalar).data()), scalar.data());

  const Kokkos::View<int**, Kokkos::LayoutStride> strided = counting(matrix);
  EXPECT_EQ((mirror<Left, Exec>(strided).data()), matrix.data());
  EXPECT_EQ(read<int>(mirror<Right, Exec>(strided)), (Ints{0, 2, 4, 1, 3, 5}));
  EXPECT_EQ(read<int>(mirror<Left, Exec>(Kokkos::subview(matrix, 1, Kokkos::ALL))),
            (Ints{1, 3, 5}));
}

}  // namespace
}  // namespace restride::test
