#pragma once

#include <restride/detail/executor.hpp>

#include "cpu/plan/blocking.hpp"
#include "ops/arithmetic.hpp"

namespace restride::detail {

void launch_blocked(const Executor& executor, const Problem& problem, const Blocking& blocking,
                    const Pointers& pointers, const Scalars& scalars);

}  // namespace restride::detail
