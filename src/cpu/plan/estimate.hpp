#pragma once

#include "cpu/plan/blocking.hpp"

namespace restride::detail::cpu {

/// Roughly what a plan with tiles spends on each line. Good only for comparing plans of one
/// Problem.
double cycles_per_line(const Problem& problem, const Blocking& plan);

}  // namespace restride::detail::cpu
