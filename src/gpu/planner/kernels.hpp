// The GPU's kernels. Only a build for a GPU has them, and the tests, which emulate one.
#pragma once

#include <restride/detail/executor.hpp>

#include "core/problem.hpp"
#include "gpu/planner/planner.hpp"
#include "gpu/tables/plan.hpp"
#include "ops/arithmetic.hpp"

namespace restride::detail {

struct Records;
struct Takes;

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

/// For a call with lists. The work's problem is one record.
void launch_takes(const Work& work, const Records& records, const Takes& plan);

/// What a device's `Executor` offers of the above.
struct GpuKernels {
  void (*launch)(const Work& work, const GpuPlan& plan);
  void (*launch_table)(const Work& work, const Table& table, bool tiled);
  /// The first launch from each source file has Kokkos copy to the GPU, which no graph can capture.
  /// The first call of this makes one from every file, so that any one call is a warm-up for all.
  void (*warm_up)(const Executor& exec);
  void (*launch_takes)(const Work& work, const Records& records, const Takes& plan);
};

extern const GpuKernels gpu_kernels;

}  // namespace restride::detail
