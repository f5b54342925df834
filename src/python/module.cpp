#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <restride/detail/adapt.hpp>
#include <restride/detail/call.hpp>
#include <restride/error.hpp>

#include "operands.hpp"
#include "runtime.hpp"

namespace restride::python {
namespace {

std::string dtype_phrase(const Operand& operand) {
  return std::string(operand.role) + " is " + name_of(operand.tensor.dtype);
}

[[noreturn]] void refuse_dtypes(const Operand& x, const Operand& y, const char* rule) {
  throw nb::type_error(
      ("restride: " + dtype_phrase(x) + " and " + dtype_phrase(y) + ", but " + rule).c_str());
}

void check_addend(const Operand& a, const Operand& other) {
  if (other.tensor.dtype != a.tensor.dtype) refuse_dtypes(a, other, "add needs one dtype");
  if (on_gpu(other.tensor.array.memory) != on_gpu(a.tensor.array.memory)) {
    throw Error(std::string("restride: of a and ") + other.role +
                ", one is on the CPU and one on a GPU, but add needs one device");
  }
}

void add(nb::handle out, nb::handle a, nb::handle b, int blocks, int threads, bool gather) {
  std::array operands{Operand{"out", out}, Operand{"a", a}, Operand{"b", b}};
  const std::optional<Stream> stream = import_operands(operands);
  const auto& [sum, left, right] = operands;
  check_addend(left, right);
  check_addend(left, sum);
  if (left.tensor.array.dtype == Dtype::opaque) {
    throw nb::type_error(("restride: " + dtype_phrase(left) +
                          ", but add takes float16, bfloat16, float32, float64, complex64, "
                          "complex128 and integers of 32 and 64 bits")
                             .c_str());
  }

  Options options;
  options.access = gather ? Access::gather : Access::automatic;
  options.teams = blocks;
  options.team_size = threads;
  const nb::gil_scoped_release unlocked;
  run({detail::Verb::add, 3, {sum.tensor.array, left.tensor.array, right.tensor.array}}, options,
      stream);
}

void copy(nb::handle dst, nb::handle src, const std::optional<std::vector<std::int64_t>>& axes) {
  std::array operands{Operand{axes ? "out" : "dst", dst}, Operand{"src", src}};
  const std::optional<Stream> stream = import_operands(operands);
  const auto& [to, from] = operands;
  const bool converts =
      detail::is_real(to.tensor.array.dtype) && detail::is_real(from.tensor.array.dtype);
  if (to.tensor.dtype != from.tensor.dtype && !converts) {
    refuse_dtypes(to, from, "a copy converts only among float16, bfloat16, float32 and float64");
  }

  const Array& source = from.tensor.array;
  const detail::Call call{
      detail::Verb::copy, 2, {to.tensor.array, axes ? detail::permuted(source, *axes) : source}};
  const nb::gil_scoped_release unlocked;
  run(call, {}, stream);
}

}  // namespace
}  // namespace restride::python

// nanobind turns restride::Error, a std::invalid_argument, into ValueError.
NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  namespace python = restride::python;
  using nanobind::arg;
  module.attr("__version__") = RESTRIDE_VERSION;
  module.attr("has_cuda") = python::has_cuda();
  module.def("add", python::add, arg("out"), arg("a").none(), arg("b").none(), arg("blocks"),
             arg("threads"), arg("gather"));
  module.def("copy", python::copy, arg("dst").none(), arg("src").none(), arg("axes").none());
  module.def("stop", python::stop, nanobind::call_guard<nanobind::gil_scoped_release>());
}
