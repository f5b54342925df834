#pragma once

#include <restride/detail/executor.hpp>

#include "cpu/plan/blocking.hpp"

namespace restride::detail {

void launch_blocked(const Executor& executor, const Problem& problem, const Blocking& blocking,
                    const Pointers& pointers);

}  // namespace restride::detail
