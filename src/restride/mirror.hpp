// A View's elements in another layout or memory space, copied only if they have to be.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

#include <restride/describe.hpp>
#include <restride/operations.hpp>
#include <restride/options.hpp>

namespace restride {

/// What `mirror` returns. Its elements are const if the source's are.
template <class Layout, class Space, View Src>
using Mirror = Kokkos::View<typename Src::data_type, Layout, typename Space::memory_space>;

namespace detail {

/// Whether the strides are those of a View in `Layout` without padding.
template <class Layout>
bool is_dense_in(const Array& array) {
  std::int64_t stride = 1;
  for (int k = 0; k < array.rank; ++k) {
    const int axis = std::is_same_v<Layout, Kokkos::LayoutLeft> ? k : array.rank - 1 - k;
    if (array.strides[axis] != stride) return false;
    stride *= array.extents[axis];
  }
  return true;
}

/// On an instance of the space that owns the memory, the allocation is made on that instance's GPU
/// and fences no other.
template <class Result, class Exec, class Src, std::size_t... axes>
auto allocate_like(const Exec& exec, const Src& src, std::index_sequence<axes...> /*dynamic*/) {
  using Fresh = typename Result::non_const_type;
  const std::string label = src.label() + "_mirror";
  if constexpr (std::is_same_v<Exec, typename Result::memory_space::execution_space>) {
    return Fresh(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, label), src.extent(axes)...);
  } else {
    return Fresh(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), src.extent(axes)...);
  }
}

template <class Layout, class Space, class Exec, class Src, class Fill>
Mirror<Layout, Space, Src> mirror(const Exec& exec, const Src& src, const Fill& fill) {
  static_assert(
      std::is_same_v<Layout, Kokkos::LayoutLeft> || std::is_same_v<Layout, Kokkos::LayoutRight>,
      "restride: a mirror's layout must be LayoutLeft or LayoutRight");
  using Result = Mirror<Layout, Space, Src>;
  using SrcLayout = typename Src::array_layout;
  constexpr bool same_space =
      std::is_same_v<typename Space::memory_space, typename Src::memory_space>;
  constexpr bool strided = std::is_same_v<SrcLayout, Kokkos::LayoutStride>;

  if constexpr (same_space &&
                (std::is_same_v<SrcLayout, Layout> || (!strided && rank_of<Src> <= 1))) {
    return Result(src);
  } else {
    if constexpr (same_space && strided) {
      if (is_dense_in<Layout>(describe(src))) return Result(src);
    }
    const auto result = allocate_like<Result>(
        exec, src, std::make_index_sequence<static_cast<std::size_t>(Src::traits::rank_dynamic)>());
    fill(result);
    return result;
  }
}

}  // namespace detail

/// `src` itself if it already has that layout and memory space; otherwise a new View, with the copy
/// into it queued on `exec`. `Space` is a memory space, or an execution space that stands for its
/// own.
template <class Layout, class Space, ExecutionSpace Exec, View Src>
Mirror<Layout, Space, Src> mirror(const Exec& exec, const Src& src, const Options& options = {}) {
  return detail::mirror<Layout, Space>(
      exec, src, [&](const auto& dst) { restride::copy(exec, dst, src, options); });
}

/// The same, with a blocking copy.
template <class Layout, class Space, View Src>
Mirror<Layout, Space, Src> mirror(const Src& src, const Options& options = {}) {
  return detail::mirror<Layout, Space>(detail::AnySpace{}, src,
                                       [&](const auto& dst) { restride::copy(dst, src, options); });
}

}  // namespace restride
