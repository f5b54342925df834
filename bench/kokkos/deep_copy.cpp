#include "kokkos/dispatch.hpp"
#include "kokkos/rivals.hpp"

namespace restride::bench {
namespace {

// Each pair of a rank and an element size adds seconds to the build, so the host's space of a GPU
// build gets only the common ones.
constexpr bool is_compiled(bool default_space, std::size_t size, int rank) {
  return default_space || ((size == 4 || size == 8) && rank <= 4);
}

template <class Space>
constexpr bool is_default = std::is_same_v<Space, Kokkos::DefaultExecutionSpace>;

template <class T, int Rank>
struct DataType {
  using type = typename DataType<T, Rank - 1>::type*;
};
template <class T>
struct DataType<T, 0> {
  using type = T;
};

/// Rank 7 runs as rank 8 with an extent of 1 here, which gives deep_copy the same loops and tiles.
constexpr int inserted_axis = 4;

// LayoutStride serves every order with one instantiation. deep_copy runs the same loops for it as
// for LayoutLeft and LayoutRight, and still finds the copies that are one memcpy.
template <class T, int Rank, class Space>
auto view_of(const Array& array) {
  Kokkos::LayoutStride layout;
  for (int axis = 0, from = 0; axis < Rank; ++axis) {
    const bool inserted = array.rank < Rank && axis == inserted_axis;
    layout.dimension[axis] = inserted ? 1 : array.extents[from];
    layout.stride[axis] = inserted ? 1 : array.strides[from++];
  }
  using Device = Kokkos::Device<Space, typename Space::memory_space>;
  return Kokkos::View<typename DataType<T, Rank>::type, Kokkos::LayoutStride, Device,
                      Kokkos::MemoryUnmanaged>(static_cast<T*>(array.data), layout);
}

template <class T, int Rank = 1, class Space>
Task call_at_rank(const Space& exec, const Operands& operands) {
  if constexpr (Rank < 8) {
    if (operands.dst.rank > Rank)
      return call_at_rank < T, Rank == 6 ? 8 : Rank + 1 > (exec, operands);
  }
  if constexpr (is_compiled(is_default<Space>, sizeof(T), Rank)) {
    const auto dst = view_of<T, Rank, Space>(operands.dst);
    const auto src = view_of<T, Rank, Space>(operands.src);
    return [=] { Kokkos::deep_copy(exec, dst, src); };
  } else {
    return {};
  }
}

}  // namespace

bool has_deep_copy(Place place, const Array& array) {
  return is_compiled(place == Place::device || is_default<Kokkos::DefaultHostExecutionSpace>,
                     array.element_size, array.rank);
}

Task deep_copy_call(Place place, const Operands& operands) {
  return with_space(place, [&](const auto& exec) {
    return with_word(operands.dst.element_size,
                     [&](auto word) { return call_at_rank<decltype(word)>(exec, operands); });
  });
}

}  // namespace restride::bench
