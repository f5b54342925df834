// The team kernels, one family a source file.
#pragma once

#include <restride/executor.hpp>

#include "plan/grid.hpp"
#include "plan/problem.hpp"
#include "plan/squares.hpp"
#include "plan/streams.hpp"
#include "plan/tiling.hpp"

namespace restride::detail {

struct Launch {
  const Executor& exec;
  const Problem& problem;
  const Grid& grid;
  const Pointers& pointers;
};

void launch(const Launch& work, const Contiguous& plan);
void launch(const Launch& work, const Rows& plan);
void launch(const Launch& work, const Tiling& plan);
void launch(const Launch& work, const Squares& plan);
void launch(const Launch& work, const Indexed& plan);

}  // namespace restride::detail
