// The adaptors on run-time descriptions. Each throws `Error` for an argument that doesn't fit.
#pragma once

#include <complex>

#include <restride/array.hpp>
#include <restride/axes.hpp>

namespace restride::detail {

Array scale(std::complex<double> factor, Array array);
Array conjugate(Array array);
Array permuted(const Array& array, const Axes& axes);
Array flip(Array array, const Axes& axes);
Array stretch(const Array& array, const Axes& extents);
Array reshape(const Array& array, const Axes& extents);

/// Its axes from the last to the first.
Axes axes_backwards(const Array& array);
Axes shape_of(const Array& array);

}  // namespace restride::detail
