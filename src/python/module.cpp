#include <nanobind/nanobind.h>
#include <nanobind/stl/string_view.h>

#include <exception>

#include <restride/detail/lists.hpp>
#include <restride/error.hpp>

#include "batch.hpp"
#include "calls.hpp"
#include "exchange.hpp"
#include "take.hpp"

namespace restride::python {
namespace {

// _core.pyi says what these do.

nb::object call(std::string_view verb, nb::handle out, const nb::tuple& terms, nb::handle axes,
                const nb::tuple& launch, bool watchful) {
  if (axes.is_none() && (PyList_Check(out.ptr()) || PyTuple_Check(out.ptr()))) return nb::none();
  Options options;
  if (launch.size() == 3) {
    if (!nb::try_cast(launch[0], options.teams) || !nb::try_cast(launch[1], options.team_size))
      throw nb::type_error("restride: blocks and threads must be integers of 32 bits");
    if (nb::bool_(nb::handle(launch[2]))) options.access = Access::gather;
  }
  Request request(verb, watchful);
  return request.read(out, terms, axes) ? request.perform(options) : nb::none();
}

void translate(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const detail::BadIndex& error) {
    PyErr_SetString(PyExc_IndexError, error.what());
  } catch (const Error& error) {
    PyErr_SetString(error.kind() == Error::Kind::type ? PyExc_TypeError : PyExc_ValueError,
                    error.what());
  }
}

}  // namespace
}  // namespace restride::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  namespace python = restride::python;
  const auto any = nanobind::arg().none();
  const nanobind::arg typed;
  restride::runtime::watch_for_forks();
  nanobind::register_exception_translator(python::translate);
  module.attr("__version__") = RESTRIDE_VERSION;
  module.attr("has_cuda") = restride::runtime::has_cuda();
  module.def("call", python::call, typed, any, typed, any, typed, typed);
  module.def("take", python::take, typed, any, any, any, typed, typed);
  python::define_batch(module);
#ifdef RESTRIDE_MPI
  python::define_exchange(module);
#endif
  module.def("type_code", python::code_of);
  module.def("stop", restride::runtime::stop, nanobind::call_guard<nanobind::gil_scoped_release>());
}
