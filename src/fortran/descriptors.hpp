// What the two Fortran modules share. An absent argument is null.
#pragma once

#include <ISO_Fortran_binding.h>

#include <span>
#include <vector>

#include <restride/array.hpp>

namespace restride::fortran {

using Descriptor = const CFI_cdesc_t*;

/// The axes count from 1.
Array permuted(const Array& src, Descriptor axes);

/// Those that are present, for use after the call. `temporary` tells for each whether the compiler
/// made it for this call.
std::vector<Array> kept_arrays(std::span<const Descriptor> given, const int* temporary,
                               Descriptor memory);

}  // namespace restride::fortran
