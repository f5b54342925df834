#pragma once

#include <cstdint>

#include "operands.hpp"

namespace restride::python {

/// _core.pyi says what it does.
nb::object take(bool puts, nb::handle out, nb::handle source, nb::handle indices, std::int64_t axis,
                bool verifies);

}  // namespace restride::python
