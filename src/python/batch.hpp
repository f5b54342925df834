#pragma once

#include <nanobind/nanobind.h>

namespace restride::python {

/// Adds the class `Batch`, which _core.pyi explains.
void define_batch(nanobind::module_& module);

}  // namespace restride::python
