#include <nanobind/nanobind.h>
#include <nanobind/stl/string_view.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <restride/detail/adapt.hpp>
#include <restride/detail/call.hpp>

#include "batch.hpp"
#include "calls.hpp"
#include "ops/types.hpp"
#include "stack.hpp"

namespace restride::python {
namespace {

using detail::fail;
using detail::Verb;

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
  const runtime::Job job{[&](const detail::Executor& exec) { submit(exec, call, options); },
                         std::span(call.arrays).first(call.count)};
  with_enough_stack([&] { runtime::run(job, operands.stream()); });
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
  perform(operands, copy_call(dst, src, Factor(scale), conj));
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
  restride::runtime::watch_for_forks();
  module.attr("__version__") = RESTRIDE_VERSION;
  module.attr("has_cuda") = restride::runtime::has_cuda();
  module.def("add", python::add, any, any, any, any, any, typed, typed, typed, typed, typed);
  module.def("permute", python::permute, any, any, any, any, typed);
  module.def("copy", python::copy, any, any, any, typed);
  module.def("fill", python::fill, any, any);
  python::define_batch(module);
  module.def("sum_type", python::sum_type);
  module.def("type_code", python::code_of);
  module.def("stop", restride::runtime::stop, nanobind::call_guard<nanobind::gil_scoped_release>());
}
