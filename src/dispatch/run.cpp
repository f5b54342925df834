#include "dispatch/run.hpp"

#include <algorithm>
#include <initializer_list>
#include <type_traits>
#include <variant>

#include "core/pieces.hpp"
#include "core/simplify.hpp"
#include "core/text.hpp"
#include "core/validate.hpp"
#include "dispatch/planner.hpp"
#include "gpu/kernels/device.hpp"
#include "gpu/kernels/kernels.hpp"
#include "transfer/across.hpp"

namespace restride::detail {
namespace {

int count_in(const Call& call, Memory memory) {
  return static_cast<int>(call.dst.memory == memory) + static_cast<int>(call.src.memory == memory) +
         static_cast<int>(call.addend && call.addend->memory == memory);
}

/// A kernel could reach pinned memory itself, but only the copy engines fill the bus.
bool needs_staging(const Executor& exec, const Call& call) {
  if (!exec.on_device() || call.addend) return false;
  const int host = count_in(call, Memory::host);
  return host == 1 || (host == 0 && count_in(call, Memory::pinned) == 1);
}

void check_reach(const Executor& exec, const Call& call) {
  const Memory out_of_reach = exec.on_device() ? Memory::host : Memory::device;
  if (count_in(call, out_of_reach) == 0) return;
  fail("a ", exec.on_device() ? "device" : "host", " execution space can't reach ",
       to_string(out_of_reach), " memory: the destination is in ", to_string(call.dst.memory),
       " memory and the source in ", to_string(call.src.memory),
       call.addend ? text(" and ", to_string(call.addend->memory)) : "");
}

void launch_step(const Executor& exec, const Step& step, const Pointers& pointers,
                 const Request& request) {
  std::visit(
      [&]<class KernelPlan>(const KernelPlan& plan) {
        if constexpr (std::is_same_v<KernelPlan, Blocking>) {
          launch_blocked(exec, step.problem, plan, pointers);
        } else if constexpr (std::is_same_v<KernelPlan, TwoPasses>) {
          for (const Pass& pass : split_add(step.problem, pointers)) {
            launch_step(exec, plan_step(pass.problem, request), pass.pointers, request);
          }
        } else {
          if (exec.on_device()) warm_up(exec);
          launch({exec, step.problem, step.grid, pointers}, plan);
        }
      },
      step.plan);
}

}  // namespace

bool wants_device(const Call& call) {
  if (count_in(call, Memory::device) > 0) return true;
  return count_in(call, Memory::managed) > 0 && (!call.addend || count_in(call, Memory::host) == 0);
}

Route route_of(const Executor& exec, const Call& call, const Options& options) {
  check_options(options);
  if (does_nothing(call)) return Route::nothing;
  const bool staged = needs_staging(exec, call);
  if (!staged) check_reach(exec, call);
  check_addresses(call);
  return staged ? Route::staged : Route::kernels;
}

Request make_request(const Executor& exec, const Call& call, const Options& options) {
  return {options,
          exec.on_device(),
          exec.concurrency(),
          static_cast<std::int64_t>(call.dst.element_size),
          1,
          &exec.gpu()};
}

void run_kernels(const Executor& exec, const Call& call, const Request& request,
                 const Step* planned) {
  const Problem problem = make_problem(call);
  const Pointers pointers = pointers_of(call);
  if (problem.words() > max_piece_words) {
    // An override that some piece can't honour must fail before the first one writes.
    for_each_piece(problem, pointers, max_piece_words,
                   [&](const Problem& piece, const Pointers&) { plan_step(piece, request); });
  }
  for_each_piece(problem, pointers, max_piece_words, [&](const Problem& piece, const Pointers& at) {
    if (planned != nullptr && same_problem(planned->problem, piece)) {
      launch_step(exec, *planned, at, request);
    } else {
      launch_step(exec, plan_step(piece, request), at, request);
    }
  });
}

void run_resolved(const Executor& exec, const Call& call, const Options& options,
                  const Step* planned) {
  const Route route = route_of(exec, call, options);
  if (route == Route::staged) copy_across(exec, call.dst, call.src, options);
  if (route == Route::kernels) run_kernels(exec, call, make_request(exec, call, options), planned);
}

void run(const Executor& exec, const Call& call, const Options& options) {
  run_resolved(exec, resolve(call), options, nullptr);
}

}  // namespace restride::detail
