// Reduces a call to the fewest, longest loops over the widest words.
#pragma once

#include <span>

#include <restride/detail/call.hpp>

#include "core/problem.hpp"

namespace restride::detail {

/// Drops extents of 1, sorts by the first operand's stride, and merges the axes that continue each
/// other in every operand. Returns how many are left.
int sort_and_merge(std::span<Axis> axes);

/// Takes a valid call that is not empty.
Problem make_problem(const Call& call, const Operation& operation);

/// Restores a Problem's invariants after its extents, operands or addresses have changed.
void simplify(Problem& problem);

/// Whether a kernel planned for one runs the other.
bool same_problem(const Problem& a, const Problem& b);

/// Equal for those that are the same and have the same origins.
std::uint64_t hash_of(const Problem& problem);

/// Its first words, given those of the call's operands.
Pointers pointers_of(const Problem& problem, const Pointers& data);

}  // namespace restride::detail
