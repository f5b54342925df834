#include "dispatch/launch.hpp"

#include "core/pieces.hpp"
#include "core/text.hpp"
#include "cpu/kernels/launch.hpp"
#include "gpu/kernels/device.hpp"
#include "gpu/kernels/kernels.hpp"
#include "gpu/plan/planner.hpp"

namespace restride::detail {
namespace {

/// On a CPU a team is a thread.
int threads_for(const Request& request) {
  const int teams = request.options.teams;
  return teams > 0 ? std::min(teams, request.concurrency) : request.concurrency;
}

/// Three layouts that no tile serves at once take two passes: the source into the destination, then
/// the addend. With strides unlike the inputs', the destination is neither, so the first is safe.
std::optional<std::array<Problem, 2>> passes_of(const Problem& problem, const Request& request) {
  const auto operations = in_two_passes(problem.operation);
  if (!operations || !lacks_tiles(problem, request) ||
      problem.same_strides(dst_operand, src_operand) ||
      problem.same_strides(dst_operand, addend_operand)) {
    return {};
  }
  std::array passes{problem, problem};
  auto& [first, second] = passes;
  first.operation = operations->front();
  for (Axis& axis : first.axes) axis.stride[addend_operand] = 0;
  second.operation = operations->back();
  second.operand_in_call[src_operand] = dst_operand;
  second.origin[src_operand] = second.origin[dst_operand];
  second.misalignment[src_operand] = second.misalignment[dst_operand];
  for (Axis& axis : second.axes) axis.stride[src_operand] = axis.stride[dst_operand];
  for (Problem& pass : passes) {
    simplify(pass);
    if (!find_chains(pass)) return {};
  }
  return passes;
}

void plan_piece(const Problem& piece, const Request& request, Launches& launches) {
  if (takes_cpu_kernels(request)) {
    launches.push_back({piece, plan_blocking(piece, threads_for(request),
                                             request.tile(piece.dst_word), request.parts)});
  } else if (const auto passes = passes_of(piece, request)) {
    for (const Problem& pass : *passes) launches.push_back({pass, plan_for_gpu(pass, request)});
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
    Scalars scalars = arguments.scalars;
    // A second pass adds to what the first has scaled already.
    if (next.problem.operand_in_call[src_operand] == dst_operand) scalars.a = {};
    if (const auto* plan = std::get_if<GpuPlan>(&next.plan)) {
      const Work work{exec, next.problem, plan->grid, pointers, scalars};
      std::visit([&](const auto& family) { launch(work, family); }, plan->family);
    } else {
      launch_blocked(exec, next.problem, std::get<Blocking>(next.plan), pointers, scalars);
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
