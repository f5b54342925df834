// Everything that makes a call an error, checked before anything is planned or written.
#pragma once

#include <restride/detail/call.hpp>
#include <restride/options.hpp>

namespace restride::detail {

/// Checks each operand alone and the types, axes and extents together. Returns the call with the
/// permutation applied to the source's extents and strides.
Call resolve(const Call& call);

/// The rest take a resolved call.
bool is_empty(const Call& call);

/// True of an empty call and of a copy onto itself.
bool does_nothing(const Call& call);

/// Checks what depends on where the operands are: null pointers, alignment and shared elements.
void check_addresses(const Call& call);

void check_options(const Options& options);

}  // namespace restride::detail
