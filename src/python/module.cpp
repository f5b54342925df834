#include <nanobind/nanobind.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <restride/detail/adapt.hpp>
#include <restride/detail/call.hpp>

#include "core/text.hpp"
#include "numbers.hpp"
#include "operands.hpp"
#include "ops/types.hpp"
#include "run.hpp"
#include "runtime.hpp"

namespace restride::python {
namespace {

using detail::fail;
using detail::Verb;

template <class... Parts>
[[noreturn]] void refuse_type(const Parts&... parts) {
  throw nb::type_error(detail::text("restride: ", parts...).c_str());
}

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

bool same_type(const Operand& x, const Operand& y) {
  if (!x.numpy_dtype.is_valid() && !y.numpy_dtype.is_valid()) return x.dtype == y.dtype;
  return x.numpy_dtype.is_valid() && y.numpy_dtype.is_valid() && x.numpy_dtype.equal(y.numpy_dtype);
}

/// Applies an input's keywords, and checks that its values can go into `out`.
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

/// An array of the shape that both broadcast to, if there is one.
Array joint_shape(const Array& a, const Array& b) {
  const Array& shorter = a.rank < b.rank ? a : b;
  Array joint = a.rank < b.rank ? b : a;
  for (int k = 0; k < shorter.rank; ++k) {
    std::int64_t& extent = joint.extents[k + joint.rank - shorter.rank];
    if (extent == 1) extent = shorter.extents[k];
  }
  joint.strides = {};
  return joint;
}

/// NumPy's assignment drops those that the destination lacks.
void drop_leading_ones(Array& array, int rank) {
  for (; array.rank > rank && array.extents[0] == 1; --array.rank) {
    std::shift_left(array.extents.begin(), array.extents.end(), 1);
    std::shift_left(array.strides.begin(), array.strides.end(), 1);
  }
}

std::vector<std::int64_t> integers_of(nb::handle iterable) {
  std::vector<std::int64_t> values;
  values.reserve(max_rank);
  for (const nb::handle item : iterable) {
    values.push_back(PyNumber_AsSsize_t(item.ptr(), nullptr));
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
  }
  return values;
}

void perform(const Operands& operands, detail::Call call, const Options& options = {}) {
  const nb::gil_scoped_release unlocked;
  run(call, options, operands.stream());
}

// With no `given` output, add and permute return None if autograd must see the call.

nb::object add(nb::handle left, nb::handle right, nb::handle given, nb::handle scale_a,
               nb::handle scale_b, bool conj_a, bool conj_b, int blocks, int threads, bool gather) {
  const Factor factor_a(scale_a);
  const Factor factor_b(scale_b);
  Operands operands;
  std::optional<Operand> out;
  if (!given.is_none()) out = operands.output("out", given);
  Operand a = operands.input("a", left);
  Operand b = operands.input("b", right);
  require_number(a, "added");
  require_number(b, "added");
  for (const Operand* other : {&b, out ? &*out : &a}) {
    if (on_gpu(other->array.memory) == on_gpu(a.array.memory)) continue;
    fail("of a and ", other->role,
         ", one is on the CPU and one on a GPU, but add needs one device");
  }
  if (!out) {
    if (a.tracked || b.tracked) return nb::none();
    const Array shape = joint_shape(a.array, b.array);
    const bool like_a = same_shape(a.array, shape);
    broadcast(a.array, shape);
    broadcast(b.array, shape);
    const Dtype sum =
        detail::promoted(factor_a.times(a.array.dtype), factor_b.times(b.array.dtype));
    out = operands.allocate(a, sum, like_a ? nullptr : &shape);
  }
  adapt(a, factor_a, conj_a, *out);
  adapt(b, factor_b, conj_b, *out);
  broadcast(a.array, out->array);
  broadcast(b.array, out->array);
  // A factor of 1.0 widens the sum, as in NumPy, though the library takes it for none.
  if (given.is_none() && a.array.factor == 1.0 && b.array.factor == 1.0 &&
      out->array.dtype != detail::promoted(a.array.dtype, b.array.dtype)) {
    perform(operands, {Verb::copy, 2, {out->array, a.array}});
    a.array = out->array;
  }

  Options options;
  options.access = gather ? Access::gather : Access::automatic;
  options.teams = blocks;
  options.team_size = threads;
  perform(operands, {Verb::add, 3, {out->array, a.array, b.array}}, options);
  return out->object;
}

nb::object permute(nb::handle source, nb::handle axes, nb::handle given, nb::handle scale,
                   bool conj) {
  const Factor factor(scale);
  Operands operands;
  std::optional<Operand> out;
  if (!given.is_none()) out = operands.output("out", given);
  Operand src = operands.input("src", source);
  if (!out && src.tracked) return nb::none();
  src.array = detail::permuted(src.array, integers_of(axes));
  if (!out) out = operands.allocate(src, factor.times(src.array.dtype), &src.array);
  adapt(src, factor, conj, *out);
  perform(operands, {Verb::copy, 2, {out->array, src.array}});
  return out->object;
}

void copy(nb::handle destination, nb::handle source, nb::handle scale, bool conj) {
  Operands operands;
  const Operand dst = operands.output("dst", destination);
  Operand src = operands.input("src", source);
  adapt(src, Factor(scale), conj, dst);
  drop_leading_ones(src.array, dst.array.rank);
  broadcast(src.array, dst.array);
  perform(operands, {Verb::copy, 2, {dst.array, src.array}});
}

void fill(nb::handle destination, nb::handle number) {
  Operands operands;
  const Operand dst = operands.output("dst", destination);
  require_untracked(dst);
  require_number(dst, "filled");
  Value value(number, dst.array.dtype);
  const Array described = value.describe();
  if (detail::is_complex(described.dtype) && !detail::is_complex(dst.array.dtype)) {
    refuse_type(dst.type_phrase(), ", but a complex number does not convert to a real one");
  }
  perform(operands, {Verb::fill, 1, {dst.array, described}});
}

/// The dtype of a new sum, by NumPy's names; None unless both are numbers.
nb::object sum_type(std::string_view a, nb::handle scale_a, std::string_view b,
                    nb::handle scale_b) {
  const Dtype left = Factor(scale_a).times(dtype_named(a));
  const Dtype right = Factor(scale_b).times(dtype_named(b));
  if (left == Dtype::opaque || right == Dtype::opaque) return nb::none();
  return nb::str(name_of(detail::promoted(left, right)));
}

}  // namespace
}  // namespace restride::python

// nanobind turns restride::Error, a std::invalid_argument, into ValueError.
NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  namespace python = restride::python;
  const auto any = nanobind::arg().none();
  const nanobind::arg typed;
  python::watch_for_forks();
  module.attr("__version__") = RESTRIDE_VERSION;
  module.attr("has_cuda") = python::has_cuda();
  module.def("add", python::add, any, any, any, any, any, typed, typed, typed, typed, typed);
  module.def("permute", python::permute, any, any, any, any, typed);
  module.def("copy", python::copy, any, any, any, typed);
  module.def("fill", python::fill, any, any);
  module.def("sum_type", python::sum_type);
  module.def("type_code", python::code_of);
  module.def("stop", python::stop, nanobind::call_guard<nanobind::gil_scoped_release>());
}
