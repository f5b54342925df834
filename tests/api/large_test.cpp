// Arrays past the reach of 32-bit indices. They are filled and checked by kernels, on the default
// execution space, as a loop on the host would take minutes.
#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>

#include <restride/detail/adapt.hpp>

#include "support/cases.hpp"
#include "support/fixture.hpp"
#include "support/lowered.hpp"

namespace restride::test {
namespace {

using Range = Kokkos::RangePolicy<Kokkos::IndexType<std::int64_t>>;
using Triple = Kokkos::Array<std::int64_t, 3>;

/// A number below 255 that depends on every bit of an element's place in its allocation.
KOKKOS_INLINE_FUNCTION int value_at(std::int64_t place) {
  const auto hash =
      static_cast<int>(static_cast<std::uint64_t>(place) * 0x9e3779b97f4a7c15U >> 56U);
  return hash == 255 ? 0 : hash;
}

/// What a destination holds where nothing was written. No sum that a test forms in f32 equals it.
template <class T>
KOKKOS_INLINE_FUNCTION T blank() {
  return static_cast<T>(-1);
}

template <class T>
struct Fill {
  T* data;
  bool with_values;
  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    data[i] = with_values ? static_cast<T>(value_at(i)) : blank<T>();
  }
};

template <class T>
struct CountWritten {
  const T* data;
  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& count) const {
    count += data[i] != blank<T>() ? 1 : 0;
  }
};

/// A layout of rank 3 or less, padded to 3, in elements.
struct Places {
  explicit Places(const Layout& layout) : start(layout.start / layout.element.size) {
    for (int k = 0; k < layout.rank(); ++k) {
      extents[2 - k] = layout.extents[layout.rank() - 1 - k];
      strides[2 - k] = layout.strides[layout.rank() - 1 - k];
    }
  }
  KOKKOS_FUNCTION std::int64_t operator()(std::int64_t i, std::int64_t j, std::int64_t k) const {
    return start + i * strides[0] + j * strides[1] + k * strides[2];
  }

  std::int64_t start;
  Triple extents{{1, 1, 1}};
  Triple strides{{0, 0, 0}};
};

/// Each index stands for a piece of a row, which spares the host a division an element.
template <class T>
struct CountWrong {
  static constexpr std::int64_t piece = 64;

  const T* data;
  Places dst;
  Places src;
  Places addend;
  bool add;

  [[nodiscard]] KOKKOS_FUNCTION std::int64_t pieces_a_row() const {
    return (dst.extents[2] + piece - 1) / piece;
  }
  KOKKOS_FUNCTION void operator()(std::int64_t index, std::int64_t& count) const {
    const std::int64_t i = index / pieces_a_row() / dst.extents[1];
    const std::int64_t j = index / pieces_a_row() % dst.extents[1];
    const std::int64_t first = index % pieces_a_row() * piece;
    for (std::int64_t k = first; k < first + piece && k < dst.extents[2]; ++k) {
      const int expected = value_at(src(i, j, k)) + (add ? value_at(addend(i, j, k)) : 0);
      count += data[dst(i, j, k)] != static_cast<T>(expected) ? 1 : 0;
    }
  }
};

template <class Functor>
std::int64_t sum(std::int64_t count, const Functor& functor) {
  std::int64_t total = 0;
  Kokkos::parallel_reduce("restride::test::sum", Range(0, count), functor, total);
  return total;
}

/// The inputs share one allocation.
template <class T>
void check(const Case& spec) {
  if (quick()) GTEST_SKIP() << "this is a quick run";
  const auto space = make_space(space_names().front());
  const std::int64_t dst_bytes = spec.dst.end() + 4096;
  const std::int64_t src_bytes = std::max(spec.src.end(), spec.addend ? spec.addend->end() : 0);
  const auto needed = static_cast<std::uint64_t>(dst_bytes + src_bytes) / 2 * 3;
  if (available_bytes(space->memory()) < needed) {
    GTEST_SKIP() << "needs " << (needed >> 20U) << " MiB of free memory";
  }

  const Allocation dst(space->memory(), dst_bytes);
  const Allocation src(space->memory(), src_bytes);
  auto* out = reinterpret_cast<T*>(dst.data());
  const std::int64_t out_count = dst_bytes / spec.dst.element.size;
  Kokkos::parallel_for("restride::test::fill", Range(0, src_bytes / spec.src.element.size),
                       Fill<T>{reinterpret_cast<T*>(src.data()), true});
  Call call{spec.dst.at(dst.data(), dst.memory()), spec.src.at(src.data(), src.memory())};
  if (spec.addend) call.addend = spec.addend->at(src.data(), src.memory());
  if (spec.axes) call.axes = *spec.axes;
  const CountWrong<T> wrong{out, Places(spec.dst),
                            Places(spec.axes ? spec.src.transposed(*spec.axes) : spec.src),
                            Places(spec.addend.value_or(spec.src)), spec.addend.has_value()};

  const auto check_plan = [&](const auto& plan) {
    Kokkos::parallel_for("restride::test::blank", Range(0, out_count), Fill<T>{out, false});
    if constexpr (requires { plan.launches(); }) {
      space->execute(plan);
    } else {
      space->execute(plan, call);
    }
    EXPECT_EQ(sum(wrong.dst.extents[0] * wrong.dst.extents[1] * wrong.pieces_a_row(), wrong), 0)
        << plan << spec;
    EXPECT_EQ(sum(out_count, CountWritten<T>{out}), spec.dst.count()) << plan << spec;
  };
  check_plan(space->plan(call, {}));
  detail::BatchList batch;
  batch.append(lowered(spec.axes ? Call{call.dst, detail::permuted(call.src, *call.axes)} : call));
  // A CPU would take minutes over the families that it never chooses.
  if (!space->on_device()) {
    if (spec.dst.count() < 1 << 28) check_plan(space->plan(batch, {.kernel = Kernel::indexed}));
    return;
  }
  for (const Kernel kernel : {Kernel::automatic, Kernel::indexed, Kernel::tiled})
    check_plan(space->plan(batch, {.kernel = kernel}));
  for (const Kernel kernel : forcible_kernels) {
    if (const auto plan = try_plan(*space, call, {.kernel = kernel})) check_plan(*plan);
  }
}

TEST(Large, SpanPast4GiBWithFewElements) {
  const Layout slice = left(Dtype::u8, {4096, 33, 32768}).slice(1, 32, 33);
  const Layout packed = left(Dtype::u8, slice.extents);
  // Transposed, so that the check runs along the fastest axis.
  check<std::uint8_t>({packed.transposed({2, 1, 0}), slice.transposed({2, 1, 0})});
  check<std::uint8_t>({slice.transposed({2, 1, 0}), packed.transposed({2, 1, 0})});
  check<std::uint8_t>({right(Dtype::u8, slice.extents), slice});
}

TEST(Large, SpanAndNotCountSetsTheIndexWidth) {
  const Layout packed = right(Dtype::f32, {268'435'457});
  const Layout spread{Dtype::f32, packed.extents, {2}};
  check<float>({packed, spread});
  check<float>({spread, packed});
}

TEST(Large, CountsJustUnder2To31) {
  const Layout run = right(Dtype::u8, {1'960'173'568});
  check<std::uint8_t>({run, run});
  const Layout longest = right(Dtype::u8, {(1LL << 31) - 1});
  check<std::uint8_t>({longest, longest});
  check<std::uint8_t>({longest.shifted(1), longest});
}

TEST(Large, AddPastAByteOffsetOf4GiB) {
  const Layout run = right(Dtype::f32, {(1LL << 30) + 1000});
  check<float>({run, run, run.shifted(4096)});
}

TEST(Large, CountPast2To31) {
  check<std::uint8_t>(dense_permute(Dtype::u8, {5800, 5800, 64}, {2, 1, 0}));
  check<std::uint8_t>(dense_permute(Dtype::u8, {5800, 5800, 64}, {0, 2, 1}));
}

TEST(Large, CountPast2To32WithOddExtents) {
  check<std::uint8_t>(dense_permute(Dtype::u8, {65'537, 65'539}, {1, 0}));
}

}  // namespace
}  // namespace restride::test
