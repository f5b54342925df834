// Each call here must fail to compile, with the message that stands above it.
#include <Kokkos_Core.hpp>

#include <string>

#include <restride/mirror.hpp>
#include <restride/restride.hpp>

#ifdef RESTRIDE_TEST_MISTAKES

template <class Data>
using On = Kokkos::View<Data, Kokkos::HostSpace>;

void make_mistakes() {
  // expect: the destination must not be const
  restride::copy(On<const int*>(), On<int*>());
  // expect: the Views must have the same rank
  restride::permute(On<int**>(), On<int*>(), {0});
  // expect: only numbers convert
  restride::copy(On<int*>(), On<std::byte*>());
  // expect: the element type must be trivially copyable
  restride::copy(On<std::string*>(), On<std::string*>());
  // expect: add takes numbers
  restride::add(On<std::byte*>(), On<std::byte*>(), On<std::byte*>());
  // expect: a complex number does not convert to a real one
  restride::add(On<double*>(), On<double*>(), On<Kokkos::complex<float>*>());
  // expect: axes must be integers
  restride::permute(On<int*>(), On<int*>(), std::array{0.5});
  // expect: layout must be LayoutLeft or LayoutRight
  restride::mirror<Kokkos::LayoutStride, Kokkos::HostSpace>(
      Kokkos::View<int*, Kokkos::LayoutStride, Kokkos::HostSpace>());
}

#endif
