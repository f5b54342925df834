// Each call here must fail to compile, with the message that stands above it.
#include <Kokkos_Core.hpp>

#include <string>

#include <restride/mirror.hpp>
#include <restride/restride.hpp>

#ifdef RESTRIDE_TEST_MISTAKES

template <class Data>
using On = Kokkos::View<Data, Kokkos::HostSpace>;

/// Enough of an mdspan to be taken for one.
template <bool strided, class Reference>
struct Span {
  using element_type = int;
  using extents_type = void;
  using accessor_type = void;
  using reference = Reference;
  static constexpr int rank() { return 0; }
  static constexpr bool is_always_strided() { return strided; }
  void mapping() const;
  void accessor() const;
  int* data_handle() const;
};

/// A deduced return type would fail while the file is parsed, after which nvcc instantiates nothing
/// else. In a template it fails with the rest.
template <class Component>
void split_wrongly() {
  // expect: the elements must consist of whole components
  restride::components<Component>(On<int*>());
}

void make_mistakes() {
  // expect: the destination must not be const
  restride::copy(On<const int*>(), On<int*>());
  // expect: the Views must have the same rank
  restride::permute(On<int**>(), On<int*>(), {0});
  // expect: only numbers convert
  restride::copy(On<int*>(), On<std::byte*>());
  // expect: the element type must be trivially copyable
  restride::copy(On<std::string*>(), On<std::string*>());
  // expect: arithmetic takes numbers
  restride::add(On<std::byte*>(), On<std::byte*>(), On<std::byte*>());
  // expect: a complex number does not convert to a real one
  restride::add(On<double*>(), On<double*>(), On<Kokkos::complex<float>*>());
  // expect: axes must be integers
  restride::permute(On<int*>(), On<int*>(), std::array{0.5});
  // expect: layout must be LayoutLeft or LayoutRight
  restride::mirror<Kokkos::LayoutStride, Kokkos::HostSpace>(
      Kokkos::View<int*, Kokkos::LayoutStride, Kokkos::HostSpace>());
  // expect: an mdspan's layout must be strided
  restride::fill(Span<false, int&>(), 0);
  // expect: an mdspan's accessor must return plain references
  restride::fill(Span<true, int>(), 0);
  // expect: a taken output needs unique
  restride::fill(restride::taken(On<int*>(), 0, On<int*>()), 0);
  // expect: a taken operand is for a single call
  restride::Batch().copy(On<int*>(), restride::taken(On<int*>(), 0, On<int*>()));
  split_wrongly<double>();
}

#endif
