// Brings the arrays of one call onto one stream.
#pragma once

#include <optional>
#include <span>

#include "dlpack.hpp"
#include "runtime.hpp"

namespace restride::python {

struct Operand {
  const char* role;  ///< The argument's name, for errors.
  nb::handle object;
  Tensor tensor = {};
};

/// Fills in each operand's tensor; the first operand is the output. Returns the current stream of
/// the first that is on a GPU, with the other libraries' earlier work ordered before it.
std::optional<Stream> import_operands(std::span<Operand> operands);

}  // namespace restride::python
