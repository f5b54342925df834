// Adaptors give another description of the same memory. They move nothing, they compose, and every
// operation takes what they return: an `Array`, which for a View also holds that. Negative axes
// count from the last.
#pragma once

#include <complex>

#include <restride/describe.hpp>
#include <restride/detail/adapt.hpp>
#include <restride/detail/owner.hpp>

namespace restride {

/// An input whose values are `factor` times those of `x`. The factor is real or complex.
template <class Factor, Operand X>
auto scaled(const Factor& factor, const X& x) {
  if constexpr (requires { factor.imag(); }) {
    return detail::adapted(
        x, detail::scale({static_cast<double>(factor.real()), static_cast<double>(factor.imag())},
                         describe(x)));
  } else {
    return detail::adapted(x, detail::scale(static_cast<double>(factor), describe(x)));
  }
}

/// An input whose values are the complex conjugates.
template <Operand X>
auto conjugated(const X& x) {
  return detail::adapted(x, detail::conjugate(describe(x)));
}

/// As NumPy's `transpose`: axis `i` of the result is axis `axes[i]` of `x`.
template <Operand X>
auto transposed(const X& x, const Axes& axes) {
  return detail::adapted(x, detail::permuted(describe(x), axes));
}

/// With the axes in reverse order.
template <Operand X>
auto transposed(const X& x) {
  return transposed(x, detail::axes_backwards(describe(x)));
}

/// As NumPy's `flip`: backwards along each of these axes.
template <Operand X>
auto flipped(const X& x, const Axes& axes) {
  return detail::adapted(x, detail::flip(describe(x), axes));
}

/// Backwards along every axis.
template <Operand X>
auto flipped(const X& x) {
  return flipped(x, detail::axes_backwards(describe(x)));
}

/// As NumPy's `broadcast_to`: `x` is repeated along new leading axes, and along those of extent 1.
template <Operand X>
auto broadcast(const X& x, const Axes& extents) {
  return detail::adapted(x, detail::stretch(describe(x), extents));
}

/// To the extents of another operand.
template <Operand X, Operand Like>
auto broadcast(const X& x, const Like& like) {
  return detail::adapted(x, detail::stretch(describe(x), detail::shape_of(describe(like))));
}

/// As NumPy's `reshape`, with the last index running fastest whatever the layout. One extent may be
/// -1. Throws `Error` where no strides describe the result.
template <Operand X>
auto reshaped(const X& x, const Axes& extents) {
  return detail::adapted(x, detail::reshape(describe(x), extents));
}

}  // namespace restride
