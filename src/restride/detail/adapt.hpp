// The adaptors on run-time descriptions. Each throws `Error` for an argument that doesn't fit.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>

#include <restride/array.hpp>
#include <restride/axes.hpp>

namespace restride::detail {

Array scale(std::complex<double> factor, Array array);
Array conjugate(Array array);
Array permuted(const Array& array, const Axes& axes);
Array flip(Array array, const Axes& axes);
Array stretch(const Array& array, const Axes& extents);
Array reshape(const Array& array, const Axes& extents);
Array slice(Array array, std::int64_t axis, std::int64_t first, std::int64_t count,
            std::int64_t step);
/// With a further last axis, along which each element is parts of this type and size.
Array split_elements(Array array, Dtype dtype, std::size_t size);

/// Counted from 0.
int axis_of(const Array& array, std::int64_t axis);

/// Its axes from the last to the first.
Axes axes_backwards(const Array& array);
Axes shape_of(const Array& array);

}  // namespace restride::detail
