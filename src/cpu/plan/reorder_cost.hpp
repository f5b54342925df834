#pragma once

#include "cpu/plan/blocking.hpp"

namespace restride::detail::cpu {

/// The cycles that bringing a line of a source into the buffer takes, roughly.
double reorder_cycles(const Problem& problem, const Blocking& plan, int operand, Reorder reorder);

/// Whether the cells of a gather seem to lie close enough together for byte shuffles.
bool shuffles_pay(const Problem& problem, const Blocking& plan, int operand);

}  // namespace restride::detail::cpu
