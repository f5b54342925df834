#pragma once

#include <nanobind/nanobind.h>

namespace restride::python {

/// Adds the class `Batch`, which takes one array for each operand.
void define_batch(nanobind::module_& module);

}  // namespace restride::python
