// The four floating-point types by way of double, with no code of the library and no help from the
// compiler for the 16-bit ones.
#pragma once

#include <cstddef>

#include <restride/array.hpp>

namespace restride::bench {

/// Exact for f16, bf16, f32 and f64. Of a complex type it reads the real part.
double load_number(Dtype dtype, const std::byte* from);

/// To f16, bf16, f32 or f64, rounding to nearest even.
void store_rounded(Dtype dtype, std::byte* to, double value);

}  // namespace restride::bench
