// Compiled for a processor that can fuse a product with a sum. Its assembly must not do that.
#include "ops/verbs.hpp"

namespace restride::detail {

template <class Real>
void multiply_all(Complex<Real>* __restrict c, const Complex<Real>* a, const Complex<Real>* b,
                  int count) {
  for (int k = 0; k < count; ++k) c[k] = product(a[k], b[k]);
}

template void multiply_all(Complex<float>*, const Complex<float>*, const Complex<float>*, int);
template void multiply_all(Complex<double>*, const Complex<double>*, const Complex<double>*, int);

}  // namespace restride::detail
