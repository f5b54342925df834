// The public header, and the 16-bit types that it picks, which differ with each compiler, processor
// and back end.
#include <Kokkos_Core.hpp>

#include <type_traits>

#include <restride/restride.hpp>

namespace restride {

static_assert(sizeof(half_t) == 2 && dtype_of<half_t> == Dtype::f16);
static_assert(sizeof(bhalf_t) == 2 && dtype_of<bhalf_t> == Dtype::bf16);

#ifdef __aarch64__
static_assert(dtype_of<__fp16> == Dtype::f16);
static_assert(std::is_convertible_v<half_t, float>);
#endif
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
static_assert(dtype_of<__half> == Dtype::f16);
#endif

Array describe_halves(const Kokkos::View<half_t*>& view) { return describe(view); }

}  // namespace restride
