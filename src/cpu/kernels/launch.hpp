#pragma once

#include <restride/detail/executor.hpp>

#include "cpu/plan/blocking.hpp"
#include "ops/arithmetic.hpp"

namespace restride::detail {

/// Of a walk's steps.
struct Range {
  std::int64_t first;
  std::int64_t end;
};

/// Its tiles if it has any, and otherwise its words.
std::int64_t steps_of(const Problem& problem, const Blocking& blocking);

/// Does some of the steps on the calling thread.
void run_blocked(const Problem& problem, const Blocking& blocking, const Pointers& pointers,
                 const Scalars& scalars, Range steps);

/// Shares out all of them.
void launch_blocked(const Executor& executor, const Problem& problem, const Blocking& blocking,
                    const Pointers& pointers, const Scalars& scalars);

}  // namespace restride::detail
