#include "dispatch/prepared.hpp"

#include "core/simplify.hpp"
#include "core/text.hpp"
#include "core/validate.hpp"
#include "dispatch/placement.hpp"
#include "dispatch/spaces.hpp"
#include "gpu/device/device.hpp"
#include "transfer/across.hpp"

namespace restride::detail {
namespace {

/// On an H100 a memset of 4 KB is queued in 1.6 us and a kernel in 4.4, and a memcpy 0.4 us sooner
/// than a kernel until it passes 1 MiB. A CPU's memcpy of 32 KiB takes half the time of waking a
/// second thread.
bool suits_platform(const Call& call, const Prepared& prepared) {
  constexpr std::int64_t most_on_device = 1 << 20;
  constexpr std::int64_t most_on_threads = 96 << 10;
  const Problem& problem = prepared.problem;
  const bool fills = problem.operation.inputs == 0;
  if (!(fills || problem.moves_bits()) || problem.rank > 1 || !problem.dense_rows() ||
      has_overrides(prepared.request.options)) {
    return false;
  }
  const std::int64_t bytes = problem.span(dst_operand);
  if (prepared.request.on_device) {
    const auto is_its_own = [](const Array& array) { return array.memory == Memory::device; };
    return std::ranges::all_of(call.operands(), is_its_own) && (fills || bytes <= most_on_device);
  }
  const Blocking& plan = prepared.launches.front().on_cpu;
  return !plan.streaming && (plan.threads == 1 || bytes <= most_on_threads);
}

}  // namespace

Request make_request(const Executor& exec, const Call& call, const Options& options) {
  Request request{options,
                  exec.on_device(),
                  exec.concurrency(),
                  static_cast<std::int64_t>(call.dst().element_size),
                  1,
                  &exec.gpu()};
  request.options.workspace = nullptr;
  return request;
}

Prepared::Prepared(const Executor& exec, const Call& call, const Key& key, const Request& request)
    : request(request), key_(key.words().begin(), key.words().end()) {
  const KeepsDevice keeps(exec.on_device());
  check_shapes(call);
  check_options(request.options);
  const Operation operation = operation_of(call);
  if (moves_nothing(call, operation)) return;
  choose_action(exec, call, operation);
  check_addresses(call, operation);

  problem = make_problem(call, operation);
  inputs_ = operation.inputs;
  const auto lowest = [&](int k) { return problem.origin[k] + problem.lowest(k); };
  for (int k = src_operand; k <= inputs_; ++k) {
    spans_meet_[k].above = lowest(dst_operand) - lowest(k) - problem.span(k);
    spans_meet_[k].below = lowest(dst_operand) - lowest(k) + problem.span(dst_operand);
  }
  if (action != Action::launch) return;
  launches = plan_launches(problem, request);
  if (suits_platform(call, *this)) run_bytes = problem.span(dst_operand);
}

void Prepared::choose_action(const Executor& exec, const Call& call, const Operation& operation) {
  // A copy whose factor is 0 is a fill. With two inputs, no factor changes what is refused.
  const auto placed = call.operands().first(can_cross(call) ? operation.inputs + 1 : call.count);
  action = Action::launch;
  if (exec.on_device() && placed.size() == 2 &&
      on_host(placed[0].memory) != on_host(placed[1].memory)) {
    route = route_across(call, has_overrides(request.options));
    if (route == transfer::Route::plain) action = Action::request;
    if (route == transfer::Route::staged || route == transfer::Route::bounced)
      action = Action::stage;
    return;
  }
  for (int k = 0; k < std::ssize(placed); ++k) {
    if (placed[k].memory != out_of_reach(exec)) continue;
    action = Action::hand_over;
    if (can_cross(call) && (exec.on_device() || build_has_device())) return;
    fail("a ", exec.on_device() ? "device" : "host", " execution space can't reach ",
         name_of(call, k), ", which is in ", to_string(placed[k].memory), " memory");
  }
}

void Prepared::check_interleaved(const Call& call, int input, std::int64_t gap) const {
  if (spans_meet_[input].cleared.has(gap)) return;
  check_addresses(call, problem.operation);
  spans_meet_[input].cleared.add(gap);
}

}  // namespace restride::detail
