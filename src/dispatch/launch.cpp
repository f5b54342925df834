#include "dispatch/launch.hpp"

#include "core/pieces.hpp"
#include "core/text.hpp"
#include "cpu/kernels/launch.hpp"
#include "gpu/planner/kernels.hpp"
#include "gpu/planner/planner.hpp"

namespace restride::detail {
namespace {

bool names_gpu_kernel(const Options& options) {
  return options.kernel == Kernel::automatic ? options.access == Access::gather
                                             : options.kernel != Kernel::blocked;
}

Launch plan_piece(const Problem& piece, const Request& request) {
  Launch launch{piece, {}, {}};
  if (request.on_device || names_gpu_kernel(request.options))
    launch.on_gpu = plan_for_gpu(piece, request);
  if (!request.on_device) {
    launch.on_cpu =
        plan_blocking(piece, threads_for(request),
                      launch.on_gpu ? Tile{} : request.tile(piece.dst_word), request.parts);
  }
  return launch;
}

}  // namespace

int threads_for(const Request& request) {
  const int teams = request.options.teams;
  return teams > 0 ? std::min(teams, request.concurrency) : request.concurrency;
}

Launches plan_launches(const Problem& problem, const Request& request) {
  Launches launches;
  for_each_piece(problem, max_piece_words,
                 [&](const Problem& piece) { launches.push_back(plan_piece(piece, request)); });
  return launches;
}

std::vector<Launches> candidate_launches(const Problem& problem, const Request& request) {
  std::vector<Problem> pieces;
  for_each_piece(problem, max_piece_words, [&](const Problem& piece) { pieces.push_back(piece); });
  const Problem& first = pieces.front();
  std::vector<Launches> candidates;
  // Each is a plan for the first piece, and for the others that are like it.
  const auto offer = [&](Launch like) {
    Launches& launches = candidates.emplace_back();
    for (const Problem& piece : pieces) {
      like.problem = piece;
      launches.push_back(same_problem(piece, first) ? like : plan_piece(piece, request));
    }
  };
  if (request.on_device) {
    for (const GpuPlan& plan : gpu_candidates(first, request)) offer({first, {}, plan});
  } else if (!request.has_tile() && !names_gpu_kernel(request.options)) {
    for (const Blocking& plan : blocking_candidates(first, threads_for(request)))
      offer({first, plan, {}});
  }
  return candidates;
}

void enqueue(const Executor& exec, const Launches& launches, const Arguments& arguments) {
  for (const auto& [problem, on_cpu, on_gpu] : launches) {
    const Pointers pointers = pointers_of(problem, arguments.data);
    if (exec.on_device()) {
      exec.kernels().launch({exec, problem, on_gpu->grid, pointers, arguments.scalars}, *on_gpu);
    } else {
      launch_blocked(exec, problem, on_cpu, pointers, arguments.scalars);
    }
  }
}

Kernel kernel_of(const Launch& launch) {
  return launch.on_gpu ? kernel_of(*launch.on_gpu) : Kernel::blocked;
}

std::string to_string(const Launch& launch) {
  const Problem& problem = launch.problem;
  std::string line =
      text(to_string(kernel_of(launch)), ": ", to_string(problem.operation, problem.dst_word));
  for (int k = 0; k < problem.rank; ++k) line += text(k > 0 ? 'x' : ' ', problem.axes[k].extent);
  return line + ", " + (launch.on_gpu ? to_string(*launch.on_gpu) : to_string(launch.on_cpu));
}

}  // namespace restride::detail
