#include <ostream>
#include <set>
#include <utility>

#include <restride/detail/adapt.hpp>
#include <restride/plan.hpp>

#include "core/simplify.hpp"
#include "core/text.hpp"
#include "core/validate.hpp"
#include "dispatch/cache.hpp"
#include "dispatch/submit.hpp"

namespace restride {
namespace detail {

struct PlanData {
  std::shared_ptr<const Prepared> prepared;
  Call call;  ///< With null addresses.
  std::optional<Axes> axes;
  std::weak_ptr<WorkspaceData> workspace;  ///< Once it is gone, the shared one serves.
  std::optional<Launches> candidate = {};  ///< In place of the prepared ones.

  [[nodiscard]] const Launches& launches() const {
    return candidate ? *candidate : prepared->launches;
  }
};

namespace {

Grid first_grid(const PlanData& data) {
  return data.launches().empty() || !data.launches().front().on_gpu
             ? Grid{}
             : data.launches().front().on_gpu->grid;
}

/// For operands that are aligned, scaled or placed otherwise than the planned ones.
[[gnu::noinline]] void submit_otherwise(const Executor& exec, const Call& call,
                                        const PlanData& plan) {
  const Prepared& planned = *plan.prepared;
  if (call.count != plan.call.count) {
    fail("the plan is for ", plan.call.count, " operands, but was given ", call.count);
  }
  if (exec.on_device() != planned.request.on_device) {
    fail("the plan is for a ", exec.on_device() ? "host" : "device",
         " execution space, but was given the other kind");
  }
  const Prepared& found = prepared(exec, call, planned.request.options);
  for (int k = 0; k < call.count; ++k) {
    if (!is_like(call.arrays[k], plan.call.arrays[k]))
      refuse_unlike(call.arrays[k], plan.call.arrays[k], name_of(call, k));
  }
  const bool serves = planned.action == Action::launch &&
                      found.request.gpu == planned.request.gpu &&
                      same_problem(found.problem, planned.problem);
  run(exec, call, found, serves ? plan.launches() : found.launches, plan.workspace.lock().get());
}

void submit_planned(const Executor& exec, const Call& call, const PlanData& plan) {
  const Prepared& planned = *plan.prepared;
  if (!planned.fits(Key(exec, call, planned.request.options)))
    return submit_otherwise(exec, call, plan);
  run(exec, call, planned, plan.launches(), plan.workspace.lock().get());
}

}  // namespace

Plan make_plan(const Executor& exec, const Call& call, const Options& options,
               const std::optional<Axes>& axes) {
  const auto prepared = std::make_shared<const Prepared>(exec, call, Key(exec, call, options),
                                                         make_request(exec, call, options));
  PlanData data{prepared, call, axes, {}};
  for (Array& array : data.call.arrays) array.data = nullptr;
  if (options.workspace != nullptr) data.workspace = options.workspace->data();
  return Plan(std::move(data));
}

Verb verb_of(const Plan& plan) { return plan.data().call.verb; }

Call as_planned(Call call, const Plan& plan) {
  if (plan.data().axes)
    call.arrays[src_operand] = permuted(call.arrays[src_operand], *plan.data().axes);
  return call;
}

void submit(const Executor& exec, const Call& call, const Plan& plan) {
  if (!plan.data().axes) return submit_planned(exec, call, plan.data());
  submit_planned(exec, as_planned(call, plan), plan.data());
}

}  // namespace detail

Plan::Plan(detail::PlanData data) : data_(std::make_shared<detail::PlanData>(std::move(data))) {}

Kernel Plan::kernel() const {
  return data().launches().empty() ? Kernel::automatic : kernel_of(data().launches().front());
}

int Plan::teams() const { return detail::first_grid(data()).teams; }

int Plan::team_size() const { return detail::first_grid(data()).team_size; }

Tile Plan::tile() const {
  if (data().launches().empty()) return {};
  const detail::Launch& first = data().launches().front();
  const auto elements = [&](std::int64_t words) {
    return static_cast<int>(
        detail::ceil_div(words * first.problem.dst_word, data().prepared->request.element_bytes));
  };
  const Tile words = first.on_gpu ? tile_of(*first.on_gpu) : tile_of(first.on_cpu);
  return {elements(words.src), elements(words.dst)};
}

std::vector<Plan> Plan::candidates() const {
  std::vector<Plan> plans{*this};
  if (data().launches().empty()) return plans;
  std::set<std::string> seen{to_string(*this)};
  detail::PlanData other = data();
  for (detail::Launches& launches :
       candidate_launches(data().prepared->problem, data().prepared->request)) {
    other.candidate = std::move(launches);
    const Plan plan(other);
    if (seen.insert(to_string(plan)).second) plans.push_back(plan);
  }
  return plans;
}

std::string to_string(const Plan& plan) {
  const detail::PlanData& data = plan.data();
  const detail::Action action = data.prepared->action;
  if (action == detail::Action::request) return "one request of the copy engine";
  if (action == detail::Action::stage) return "staged between host and device";
  if (action == detail::Action::hand_over) return "handed to the other execution space";
  std::string line;
  for (const detail::Launch& launch : data.launches()) {
    line += (line.empty() ? "" : "; then ") + to_string(launch);
  }
  return line.empty() ? "nothing to do" : line;
}

std::ostream& operator<<(std::ostream& out, const Plan& plan) { return out << to_string(plan); }

}  // namespace restride
