// From a function's arguments to the library's call, with Python's errors for what doesn't fit.
#pragma once

#include <restride/detail/call.hpp>

#include "core/text.hpp"
#include "numbers.hpp"
#include "operands.hpp"

namespace restride::python {

template <class... Parts>
[[noreturn]] void refuse_type(const Parts&... parts) {
  throw nb::type_error(detail::text(detail::error_prefix, parts...).c_str());
}

void require_number(const Operand& operand, const char* to_be);
void require_untracked(const Operand& operand);

/// Applies an input's keywords, and checks that its values can go into `out`.
void adapt(Operand& input, const Factor& factor, bool conjugate, const Operand& out);

bool same_shape(const Array& x, const Array& y);
void broadcast(Array& array, const Array& like);

/// The source is adapted, and broadcast as in NumPy's assignment.
detail::Call copy_call(const Operand& dst, Operand& src, const Factor& factor, bool conjugate);

}  // namespace restride::python
