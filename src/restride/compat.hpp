// Everything that differs between Kokkos versions, back ends and compilers.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

#if defined(KOKKOS_HALF_T_IS_FLOAT) && !KOKKOS_HALF_T_IS_FLOAT
#define RESTRIDE_KOKKOS_HAS_HALF 1
#else
#define RESTRIDE_KOKKOS_HAS_HALF 0
#endif

#if defined(KOKKOS_BHALF_T_IS_FLOAT) && !KOKKOS_BHALF_T_IS_FLOAT
#define RESTRIDE_KOKKOS_HAS_BHALF 1
#else
#define RESTRIDE_KOKKOS_HAS_BHALF 0
#endif

// Before GCC 13, `_Float16` is in C++ only on x86, though the macro is defined wherever C has it.
#if defined(__FLT16_MAX__) && !defined(__CUDACC__) && \
    (defined(__clang__) || __GNUC__ >= 13 || defined(__SSE2__))
#define RESTRIDE_COMPILER_HAS_HALF 1
#else
#define RESTRIDE_COMPILER_HAS_HALF 0
#endif

namespace restride {

/// The bits of an f16 and of a bf16, for builds that have no arithmetic type for them.
struct HalfBits {
  std::uint16_t bits;
};
struct BhalfBits {
  std::uint16_t bits;
};

// Kokkos's half types are `float` in CPU-only builds. These two take 2 bytes in every build.
#if RESTRIDE_KOKKOS_HAS_HALF
using half_t = Kokkos::Experimental::half_t;
#elif RESTRIDE_COMPILER_HAS_HALF
using half_t = _Float16;
#elif defined(__ARM_FP16_FORMAT_IEEE)
using half_t = __fp16;
#else
using half_t = HalfBits;
#endif

#if RESTRIDE_KOKKOS_HAS_BHALF
using bhalf_t = Kokkos::Experimental::bhalf_t;
#else
using bhalf_t = BhalfBits;
#endif

namespace detail {

template <class T>
inline constexpr bool is_half = std::is_same_v<T, half_t> || std::is_same_v<T, HalfBits>;
template <class T>
inline constexpr bool is_bhalf = std::is_same_v<T, bhalf_t> || std::is_same_v<T, BhalfBits>;

// The types that Kokkos's wrap: `__half` and `__nv_bfloat16` on CUDA, and their like on HIP and
// SYCL.
#if RESTRIDE_KOKKOS_HAS_HALF
template <>
inline constexpr bool is_half<half_t::impl_type> = true;
#endif
#if RESTRIDE_KOKKOS_HAS_BHALF
template <>
inline constexpr bool is_bhalf<bhalf_t::impl_type> = true;
#endif
#ifdef __ARM_FP16_FORMAT_IEEE
template <>
inline constexpr bool is_half<__fp16> = true;
#endif

/// `View::rank` is an enumerator before Kokkos 4.1 and a callable constant since.
template <class View>
inline constexpr int rank_of = static_cast<int>(View::traits::rank);

}  // namespace detail
}  // namespace restride
