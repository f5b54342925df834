// The team kernels, one family a source file.
#pragma once

#include <restride/detail/executor.hpp>

#include "core/problem.hpp"
#include "gpu/bricks/plan.hpp"
#include "gpu/common/grid.hpp"
#include "gpu/indexed/plan.hpp"
#include "gpu/rows/plan.hpp"
#include "gpu/squares/plan.hpp"
#include "gpu/tables/plan.hpp"
#include "gpu/tiles/plan.hpp"
#include "ops/arithmetic.hpp"

namespace restride::detail {

struct Work {
  const Executor& exec;
  const Problem& problem;
  const Grid& grid;
  const Pointers& pointers;
  const Scalars& scalars;
};

void launch(const Work& work, const Contiguous& plan);
void launch(const Work& work, const Rows& plan);
void launch(const Work& work, const Tiling& plan);
void launch(const Work& work, const Squares& plan);
void launch(const Work& work, const Bricks& plan);
void launch(const Work& work, const Indexed& plan);

/// For a batch. The work's problem gives only the type of its operation.
void launch_chunks(const Work& work, const Table& table);
void launch_tiles(const Work& work, const Table& table);

}  // namespace restride::detail
