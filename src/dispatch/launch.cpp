#include "dispatch/launch.hpp"

#include "core/pieces.hpp"
#include "core/text.hpp"
#include "cpu/kernels/launch.hpp"
#include "gpu/device/device.hpp"
#include "gpu/planner/kernels.hpp"
#include "gpu/planner/planner.hpp"

namespace restride::detail {
namespace {

/// On a CPU a team is a thread.
int threads_for(const Request& request) {
  const int teams = request.options.teams;
  return teams > 0 ? std::min(teams, request.concurrency) : request.concurrency;
}

void plan_piece(const Problem& piece, const Request& request, Launches& launches) {
  if (takes_cpu_kernels(request)) {
    launches.push_back({piece, plan_blocking(piece, threads_for(request),
                                             request.tile(piece.dst_word), request.parts)});
  } else {
    launches.push_back({piece, plan_for_gpu(piece, request)});
  }
}

}  // namespace

bool takes_cpu_kernels(const Request& request) {
  const Options& options = request.options;
  return !request.on_device &&
         (options.kernel == Kernel::blocked ||
          (options.kernel == Kernel::automatic && options.access != Access::gather));
}

Launches plan_launches(const Problem& problem, const Request& request) {
  Launches launches;
  for_each_piece(problem, max_piece_words,
                 [&](const Problem& piece) { plan_piece(piece, request, launches); });
  return launches;
}

std::vector<Launches> candidate_launches(const Problem& problem, const Request& request) {
  std::vector<Problem> pieces;
  for_each_piece(problem, max_piece_words, [&](const Problem& piece) { pieces.push_back(piece); });
  const Problem& first = pieces.front();
  std::vector<Launches> candidates;
  // Each is a plan for the first piece, and for the others that are like it.
  const auto offer = [&](const auto& plans) {
    for (const auto& plan : plans) {
      Launches& launches = candidates.emplace_back();
      for (const Problem& piece : pieces) {
        if (same_problem(piece, first)) {
          launches.push_back({piece, plan});
        } else {
          plan_piece(piece, request, launches);
        }
      }
    }
  };
  if (!takes_cpu_kernels(request)) {
    offer(gpu_candidates(first, request));
  } else if (!request.has_tile()) {
    offer(blocking_candidates(first, threads_for(request)));
  }
  return candidates;
}

void enqueue(const Executor& exec, const Launches& launches, const Arguments& arguments) {
  if (exec.on_device()) warm_up(exec);
  for (const Launch& next : launches) {
    const Pointers pointers = pointers_of(next.problem, arguments.data);
    if (const auto* plan = std::get_if<GpuPlan>(&next.plan)) {
      const Work work{exec, next.problem, plan->grid, pointers, arguments.scalars};
      std::visit([&](const auto& family) { launch(work, family); }, plan->family);
    } else {
      launch_blocked(exec, next.problem, std::get<Blocking>(next.plan), pointers,
                     arguments.scalars);
    }
  }
}

Kernel kernel_of(const Launch& launch) {
  const auto* plan = std::get_if<GpuPlan>(&launch.plan);
  return plan != nullptr ? kernel_of(*plan) : Kernel::blocked;
}

std::string to_string(const Launch& launch) {
  const Problem& problem = launch.problem;
  std::string line =
      text(to_string(kernel_of(launch)), ": ", to_string(problem.operation, problem.dst_word));
  for (int k = 0; k < problem.rank; ++k) line += text(k > 0 ? 'x' : ' ', problem.axes[k].extent);
  return line + ", " + std::visit([](const auto& plan) { return to_string(plan); }, launch.plan);
}

}  // namespace restride::detail
