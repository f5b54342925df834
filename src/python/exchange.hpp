#pragma once

#include <nanobind/nanobind.h>

namespace restride::python {

/// Only a build with MPI has this.
void define_exchange(nanobind::module_& module);

}  // namespace restride::python
