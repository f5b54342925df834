#include "calls.hpp"

#include <algorithm>

#include <restride/detail/adapt.hpp>

namespace restride::python {
namespace {

using detail::fail;

bool same_type(const Operand& x, const Operand& y) {
  if (!x.numpy_dtype.is_valid() && !y.numpy_dtype.is_valid()) return x.dtype == y.dtype;
  return x.numpy_dtype.is_valid() && y.numpy_dtype.is_valid() && x.numpy_dtype.equal(y.numpy_dtype);
}

/// NumPy's assignment drops those that the destination lacks.
void drop_leading_ones(Array& array, int rank) {
  for (; array.rank > rank && array.extents[0] == 1; --array.rank) {
    std::shift_left(array.extents.begin(), array.extents.end(), 1);
    std::shift_left(array.strides.begin(), array.strides.end(), 1);
  }
}

}  // namespace

void require_number(const Operand& operand, const char* to_be) {
  if (operand.array.dtype != Dtype::opaque) return;
  refuse_type(operand.type_phrase(), ", but only bool, integers, float16, bfloat16, float32, ",
              "float64, complex64 and complex128 can be ", to_be);
}

void require_untracked(const Operand& operand) {
  if (!operand.tracked) return;
  fail(operand.role, " requires grad, which only permute and add keep, and only without out=; ",
       "pass its detach(), or call under no_grad()");
}

void adapt(Operand& input, const Factor& factor, bool conjugate, const Operand& out) {
  require_untracked(input);
  require_untracked(out);
  if (conjugate || factor.value != 1.0) require_number(input, "scaled or conjugated");
  if (conjugate) input.array = detail::conjugate(input.array);
  if (factor.value != 1.0) input.array = detail::scale(factor.value, input.array);
  const Dtype from = input.array.dtype;
  const Dtype to = out.array.dtype;
  // The library would copy the bits of an opaque element to any type of its size.
  if ((from == Dtype::opaque || to == Dtype::opaque) && !same_type(out, input)) {
    refuse_type(out.type_phrase(), " and ", input.type_phrase(), ", which don't convert");
  }
  if (!detail::is_complex(to) && (detail::is_complex(from) || factor.value.imag() != 0)) {
    refuse_type(out.type_phrase(), " and ", input.type_phrase(),
                detail::is_complex(from) ? "" : " times a complex factor",
                ", but a complex number does not convert to a real one");
  }
}

bool same_shape(const Array& x, const Array& y) {
  return x.rank == y.rank &&
         std::equal(x.extents.begin(), x.extents.begin() + x.rank, y.extents.begin());
}

void broadcast(Array& array, const Array& like) {
  if (!same_shape(array, like)) array = detail::stretch(array, detail::shape_of(like));
}

detail::Call copy_call(const Operand& dst, Operand& src, const Factor& factor, bool conjugate) {
  adapt(src, factor, conjugate, dst);
  drop_leading_ones(src.array, dst.array.rank);
  broadcast(src.array, dst.array);
  return {detail::Verb::copy, 2, {dst.array, src.array}};
}

}  // namespace restride::python
