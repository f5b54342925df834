#include "calls.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

#include <restride/detail/adapt.hpp>

#include "core/text.hpp"
#include "ops/verbs.hpp"
#include "stack.hpp"

namespace restride::python {
namespace {

using detail::fail;
using detail::fail_on_types;
using detail::traits_of;
using detail::Verb;

Verb verb_named(std::string_view name) {
  for (int k = 0; traits_of(static_cast<Verb>(k)).name != nullptr; ++k) {
    if (name == traits_of(static_cast<Verb>(k)).name) return static_cast<Verb>(k);
  }
  fail("there is no verb ", name);
}

void require_number(const Operand& operand) {
  if (operand.array.dtype != Dtype::opaque) return;
  fail_on_types(operand.type_phrase(), ", but only bool, integers, float16, bfloat16, float32, ",
                "float64, complex64 and complex128 can be filled, scaled or computed with");
}

bool same_type(const Operand& x, const Operand& y) {
  if (!x.numpy_dtype.is_valid() && !y.numpy_dtype.is_valid()) return x.dtype == y.dtype;
  return x.numpy_dtype.is_valid() && y.numpy_dtype.is_valid() && x.numpy_dtype.equal(y.numpy_dtype);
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

/// Applies an input's keywords, and returns its type. A scalar's object becomes its final value.
Term adapt(Operand& input, nb::handle scale, nb::handle conj, const Promotion& promote) {
  const bool conjugate = !conj.is(Py_False) && static_cast<bool>(nb::bool_(conj));
  std::optional<Number> factor;
  if (!Number::is_absent(scale)) factor.emplace(scale, promote);
  Term term = promote.of_array(input.array.dtype, input.array.rank);
  if (input.library == nullptr) {
    const Number number(input.object, promote);
    term = number.term;
    input.object = conjugate ? number.value.attr("conjugate")() : number.value;
    if (factor && as_complex(factor->value) == 0.0) input.object = input.object.type()();
    if (factor) input.object = factor->value * input.object;
  } else if (conjugate || (factor && as_complex(factor->value) != 1.0)) {
    require_number(input);
  } else if (input.array.dtype == Dtype::opaque) {
    return term;
  }
  if (input.library != nullptr) {
    if (conjugate) input.array = detail::conjugate(input.array);
    if (factor) input.array = detail::scale(as_complex(factor->value), input.array);
  }
  return factor ? promote(factor->term, term) : term;
}

}  // namespace

void require_convertible(const Operand& dst, const Operand& input) {
  const bool opaque = input.array.dtype == Dtype::opaque || dst.array.dtype == Dtype::opaque;
  if (opaque && !same_type(dst, input)) {
    fail_on_types(dst.type_phrase(), " and ", input.type_phrase(), ", which don't convert");
  }
}

Request::Request(std::string_view verb, bool watchful, nb::handle constants)
    : operands_{Operand(call_.arrays[0]), Operand(call_.arrays[1]), Operand(call_.arrays[2])},
      reader_(watchful),
      constants_(constants) {
  call_.verb = verb_named(verb);
  call_.count = 1 + traits_of(call_.verb).inputs;
}

bool Request::read(nb::handle out, const nb::tuple& terms, nb::handle axes) {
  const bool copies = call_.verb == Verb::copy;
  const bool assigns = copies && axes.is_none();
  const auto part = [&](int operand, int k) -> nb::handle {
    return PyTuple_GET_ITEM(PyTuple_GET_ITEM(terms.ptr(), operand - 1), k);
  };
  Operand& dst = operands_[0];
  output_is_new_ = out.is_none() && !assigns;
  if (!output_is_new_ && !reader_.output(dst, assigns ? "dst" : "out", out)) return false;
  for (int k = 1; k < call_.count; ++k) {
    if (!reader_.input(operands_[k], copies ? "src" : k == 1 ? "a" : "b", part(k, 0))) return false;
    if (!PyLong_Check(part(k, 1).ptr()) && reader_.is_followed(part(k, 1))) return false;
  }
  const auto lead = std::ranges::find_if(operands_, [](const Operand& x) { return x.library; });
  if (lead == operands_.end()) fail_on_types("with no array among the inputs, pass one as out=");

  const Promotion promote = lead->promotion();
  Operand& first = operands_[1];
  Term result = adapt(first, part(1, 1), part(1, 2), promote);
  if (!copies) {
    for (const Operand& input : inputs()) {
      if (input.library == nullptr) continue;
      require_number(input);
      if (on_gpu(input.array.memory) == on_gpu(lead->array.memory)) continue;
      fail("of ", lead->role, " and ", input.role, ", one is on the CPU and one on a GPU, but ",
           traits_of(call_.verb).name, " needs one device");
    }
    result = promote(result, adapt(operands_[2], part(2, 1), part(2, 2), promote));
  } else if (assigns && first.library == nullptr) {
    require_number(dst);
    first.array = value_.emplace(first.object, dst.array.dtype).describe();
    call_.verb = Verb::fill;
    call_.count = 1;
  }

  if (call_.verb == Verb::multiply) scale_instead(result.dtype, promote);
  for (Operand& input : inputs()) {
    if (input.library == nullptr) place_scalar(input, *lead, promote.settle(result));
  }
  if (!axes.is_none()) first.array = detail::permuted(first.array, integers_of(axes));
  if (output_is_new_) allocate_output(*lead, result.dtype, copies);
  for (Operand& input : inputs()) {
    require_convertible(dst, input);
    if (assigns) drop_leading_ones(input.array, dst.array.rank);
    if (axes.is_none()) broadcast(input.array, dst.array);
  }
  return true;
}

void Request::allocate_output(const Operand& like, Dtype dtype, bool permutes) {
  Operand& out = operands_[0];
  const Array& a = operands_[1].array;
  const Array& b = operands_[2].array;
  if (permutes) return reader_.allocate(out, like, dtype, &a);
  if (call_.count == 2 || same_shape(a, b)) return reader_.allocate(out, like, dtype, nullptr);
  const Array shape = joint_shape(a, b);
  const bool same = same_shape(like.array, shape);
  for (Operand& input : inputs()) broadcast(input.array, shape);
  reader_.allocate(out, like, dtype, same ? nullptr : &shape);
}

/// A product with a scalar has the same bits as a scaled copy, which needs no array for the scalar.
/// On a CPU that halves the time for float32, and takes a seventh of it for float16.
void Request::scale_instead(Dtype result, const Promotion& promote) {
  Array& array = operands_[1].array;
  if (operands_[1].library == nullptr || operands_[2].library != nullptr) return;
  const bool one_type = array.dtype == result && (output_is_new_ || call_.dst().dtype == result);
  // NumPy would round the scalar to 16 bits first, and a factor of 0 would hide NaNs.
  const bool fits = detail::is_real(result) && (size_of(result) > 2 || promote.default_float);
  if (!one_type || !fits || array.factor != 1.0 || as_complex(operands_[2].object) == 0.0) return;
  array = detail::scale(as_complex(operands_[2].object), array);
  call_.verb = Verb::copy;
  call_.count = 2;
}

/// The library's inputs lie in memory, so this makes an array of one element on the call's device.
void Request::place_scalar(Operand& operand, const Operand& like, Dtype dtype) {
  // PyTorch doesn't round a scalar to 16 bits. As the factor of a 1, it keeps a float's digits.
  const bool as_factor = like.promotion().default_float && detail::is_real(dtype) &&
                         size_of(dtype) == 2 && as_complex(operand.object) != 0.0;
  const nb::object scalar = operand.object;
  const nb::object held = as_factor ? nb::int_(1) : scalar;
  const nb::object key = nb::make_tuple(nb::repr(held), name_of(dtype), on_gpu(like.array.memory));
  if (constants_ && nb::borrow<nb::dict>(constants_).contains(key)) {
    reader_.input(operand, operand.role, constants_[key]);
  } else {
    Value value(held, dtype);
    const Array no_axes;
    reader_.allocate(operand, like, dtype, &no_axes);
    // A batch may run on any stream, and a copy from the host has ended when it returns.
    detail::Call call{Verb::fill, 1, {operand.array, value.describe()}};
    if (constants_) call = {Verb::copy, 2, call.arrays};
    run(call, {});
    if (constants_) constants_[key] = operand.object;
  }
  if (as_factor) operand.array = detail::scale(as_complex(scalar), operand.array);
}

void Request::run(detail::Call& call, const Options& options) {
  const nb::gil_scoped_release unlocked;
  const runtime::Job job{[&](const detail::Executor& exec) { submit(exec, call, options); },
                         std::span(call.arrays).first(call.count)};
  with_enough_stack([&] { runtime::run(job, reader_.stream()); });
}

nb::object Request::perform(const Options& options) {
  run(call_, options);
  reader_.release();
  if (!output_is_new_) operands_[0].raise_version();
  return operands_[0].object;
}

}  // namespace restride::python
