#include <KokkosBlas1_update.hpp>

#include "kokkos/dispatch.hpp"
#include "kokkos/rivals.hpp"

namespace restride::bench {
namespace {

// Releases before 4.0 take no execution space, and run on the default instance of the Views' own.
template <class T, class Space>
Task update(const Operands& operands) {
  using Vector =
      Kokkos::View<T*, Kokkos::LayoutLeft, Kokkos::Device<Space, typename Space::memory_space>,
                   Kokkos::MemoryUnmanaged>;
  const std::int64_t count = element_count(operands.dst);
  const Vector a(static_cast<T*>(operands.src.data), count);
  const Vector b(static_cast<T*>(operands.addend->data), count);
  const Vector c(static_cast<T*>(operands.dst.data), count);
  return [=] { KokkosBlas::update(T{1}, a, T{1}, b, T{0}, c); };
}

}  // namespace

Task blas_update(Place place, const Operands& operands) {
  return with_space(place, [&](auto exec) {
    return operands.dst.dtype == Dtype::f32 ? update<float, decltype(exec)>(operands)
                                            : update<double, decltype(exec)>(operands);
  });
}

}  // namespace restride::bench
