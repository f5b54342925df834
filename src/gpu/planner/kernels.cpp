#include "gpu/planner/kernels.hpp"

#include <atomic>
#include <mutex>

#include "gpu/takes/plan.hpp"

// HIP would put the constant below on the device too, where the functions in it don't exist.
#ifndef __HIP_DEVICE_COMPILE__
namespace restride::detail {
namespace {

void launch_family(const Work& work, const GpuPlan& plan) {
  std::visit([&](const auto& family) { launch(work, family); }, plan.family);
}

void launch_table(const Work& work, const Table& table, bool tiled) {
  tiled ? launch_tiles(work, table) : launch_chunks(work, table);
}

void warm_up(const Executor& exec) {
  static std::once_flag once;
  static std::atomic<bool> done = false;  // `call_once` is slow even to find that out.
  if (done) return;
  std::call_once(once, [&] {
    // Each of these plans has no work.
    Problem problem;
    problem.dst_word = problem.src_word = 4;
    const Grid grid{.groups = 1, .teams = 1, .team_size = 1};
    const Pointers nowhere{};
    const Scalars scalars;
    const Work work{exec, problem, grid, nowhere, scalars};
    Tiling tiling;
    tiling.shape.frame.src.extent = 0;
    launch(work, Contiguous{});
    launch(work, Rows{});
    launch(work, Indexed{});
    launch(work, Squares{});
    launch(work, tiling);
    launch_chunks(work, {});
    launch_tiles(work, {});
    launch_takes(work, {}, {});
    problem.operation = {
        Verb::add, Form::plain, 2, {Dtype::f32, Dtype::f32, Dtype::f32}, Dtype::f32};
    launch(work, Bricks{});
    done = true;
  });
}

}  // namespace

const GpuKernels gpu_kernels{launch_family, launch_table, warm_up, launch_takes};

}  // namespace restride::detail
#endif
