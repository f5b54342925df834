// Reduces a call to the fewest, longest loops over the widest words.
#pragma once

#include <restride/detail/call.hpp>

#include "core/problem.hpp"

namespace restride::detail {

/// The real type of a complex one; any other type itself.
Dtype word_type(Dtype dtype);

Pointers pointers_of(const Call& call);

/// Takes a resolved call that is not empty.
Problem make_problem(const Call& call);

/// Restores a Problem's invariants after its extents, operands or addresses have changed.
void simplify(Problem& problem, const Pointers& pointers);

/// Whether a kernel planned for one runs the other.
bool same_problem(const Problem& a, const Problem& b);

}  // namespace restride::detail
