#include <ostream>
#include <set>
#include <utility>

#include <restride/detail/adapt.hpp>
#include <restride/plan.hpp>

#include "core/simplify.hpp"
#include "core/strides.hpp"
#include "core/text.hpp"
#include "core/validate.hpp"
#include "dispatch/launch.hpp"
#include "dispatch/submit.hpp"

namespace restride {
namespace detail {

struct PlanData {
  Call call;  ///< With null addresses.
  std::optional<Axes> axes;
  Request request;
  std::weak_ptr<WorkspaceData> workspace = {};  ///< Once it is gone, the shared one serves.
  Action action = Action::nothing;
  Problem problem = {};
  Launches launches = {};
};

namespace {

const GpuPlan* first_gpu_plan(const PlanData& data) {
  return data.launches.empty() ? nullptr : std::get_if<GpuPlan>(&data.launches.front().plan);
}

void check_matches(const Array& planned, const Array& given, const char* name) {
  bool same = planned.dtype == given.dtype && planned.element_size == given.element_size &&
              planned.rank == given.rank;
  same = same && std::equal(given.extents.begin(), given.extents.begin() + given.rank,
                            planned.extents.begin());
  for (int k = 0; same && k < given.rank; ++k) {
    same = (is_empty(given) || byte_stride(planned, k) == byte_stride(given, k));
  }
  if (same) return;
  fail("the plan was made for ", name, " of type ", to_string(planned.dtype), ", extents ",
       extents_of(planned), " and strides ", strides_of(planned), ", but it has type ",
       to_string(given.dtype), ", extents ", extents_of(given), " and strides ", strides_of(given));
}

void submit_planned(const Executor& exec, const Call& call, const PlanData& plan) {
  if (call.count != plan.call.count) {
    fail("the plan is for ", plan.call.count, " operands, but was given ", call.count);
  }
  if (exec.on_device() != plan.request.on_device) {
    fail("the plan is for a ", exec.on_device() ? "host" : "device",
         " execution space, but was given the other kind");
  }
  const Options& options = plan.request.options;
  const Checked checked = check(exec, call, options);
  for (int k = 0; k < call.count; ++k) {
    check_matches(plan.call.arrays[k], call.arrays[k], name_of(call, k));
  }
  if (checked.action == Action::launch && &exec.gpu() == plan.request.gpu &&
      same_problem(make_problem(call, checked.operation), plan.problem)) {
    return enqueue(exec, plan.launches, arguments_of(call, checked.operation));
  }
  perform(exec, call, checked, options, plan.workspace.lock().get());
}

}  // namespace

Plan make_plan(const Executor& exec, const Call& call, const Options& options,
               const std::optional<Axes>& axes) {
  const auto [action, operation] = check(exec, call, options);
  PlanData data{call, axes, make_request(exec, call, options)};
  for (Array& array : data.call.arrays) array.data = nullptr;
  if (options.workspace != nullptr) data.workspace = options.workspace->data();
  data.action = action;
  if (action == Action::launch) {
    data.problem = make_problem(call, operation);
    data.launches = plan_launches(data.problem, data.request);
  }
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
  return data().launches.empty() ? Kernel::automatic : kernel_of(data().launches.front());
}

int Plan::teams() const {
  const detail::GpuPlan* plan = detail::first_gpu_plan(data());
  return plan != nullptr ? plan->grid.teams : 0;
}

int Plan::team_size() const {
  const detail::GpuPlan* plan = detail::first_gpu_plan(data());
  return plan != nullptr ? plan->grid.team_size : 0;
}

Tile Plan::tile() const {
  if (data().launches.empty()) return {};
  const detail::Launch& first = data().launches.front();
  const auto elements = [&](std::int64_t words) {
    return static_cast<int>(
        detail::ceil_div(words * first.problem.dst_word, data().request.element_bytes));
  };
  const Tile words = std::visit([](const auto& plan) { return tile_of(plan); }, first.plan);
  return {elements(words.src), elements(words.dst)};
}

std::vector<Plan> Plan::candidates() const {
  std::vector<Plan> plans{*this};
  if (data().launches.empty()) return plans;
  std::set<std::string> seen{to_string(*this)};
  detail::PlanData other = data();
  for (detail::Launches& launches : candidate_launches(data().problem, data().request)) {
    other.launches = std::move(launches);
    const Plan plan(other);
    if (seen.insert(to_string(plan)).second) plans.push_back(plan);
  }
  return plans;
}

std::string to_string(const Plan& plan) {
  const detail::PlanData& data = plan.data();
  if (data.action == detail::Action::transfer) return "staged between host and device";
  if (data.action == detail::Action::hand_over) return "handed to the other execution space";
  std::string line;
  for (const detail::Launch& launch : data.launches) {
    line += (line.empty() ? "" : "; then ") + to_string(launch);
  }
  return line.empty() ? "nothing to do" : line;
}

std::ostream& operator<<(std::ostream& out, const Plan& plan) { return out << to_string(plan); }

}  // namespace restride
