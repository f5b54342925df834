#include <algorithm>
#include <new>
#include <ostream>
#include <type_traits>

#include <restride/plan.hpp>

#include "core/pieces.hpp"
#include "core/simplify.hpp"
#include "core/text.hpp"
#include "core/validate.hpp"
#include "dispatch/plan_data.hpp"
#include "dispatch/planner.hpp"

namespace restride {

using detail::PlanData;

Plan::Plan(const PlanData& data) : storage_{} {
  static_assert(sizeof(PlanData) <= sizeof(storage_) && std::is_trivially_copyable_v<PlanData>);
  new (storage_.data()) PlanData(data);
}

const PlanData& Plan::data() const {
  return *std::launder(reinterpret_cast<const PlanData*>(storage_.data()));
}

Kernel Plan::kernel() const { return data().step ? kernel_of(*data().step) : Kernel::automatic; }
int Plan::teams() const { return data().step ? data().step->grid.teams : 0; }
int Plan::team_size() const { return data().step ? data().step->grid.team_size : 0; }

Tile Plan::tile() const {
  if (!data().step) return {};
  const auto elements = [&](int words) {
    const std::int64_t bytes = std::int64_t{words} * data().step->problem.dst_word;
    return static_cast<int>(detail::ceil_div(bytes, data().request.element_bytes));
  };
  const Tile words = tile_of(*data().step);
  return {elements(words.src), elements(words.dst)};
}

std::vector<Plan> Plan::candidates() const {
  std::vector<Plan> plans{*this};
  if (!data().step) return plans;
  std::vector<std::string> seen{to_string(*this)};
  PlanData other = data();
  for (const detail::Step& step : candidate_steps(data().step->problem, data().request)) {
    other.step = step;
    const Plan plan(other);
    const std::string name = to_string(plan);
    if (std::find(seen.begin(), seen.end(), name) != seen.end()) continue;
    seen.push_back(name);
    plans.push_back(plan);
  }
  return plans;
}

std::string to_string(const Plan& plan) {
  const PlanData& data = plan.data();
  if (data.route == detail::Route::nothing) return "nothing to do";
  if (data.route == detail::Route::staged) return "staged between host and device";
  return to_string(*data.step) +
         (data.pieces > 1 ? detail::text(", the first of ", data.pieces, " pieces") : "");
}

std::ostream& operator<<(std::ostream& out, const Plan& plan) { return out << to_string(plan); }

namespace detail {
namespace {

void check_matches(const Array& planned, const Array& given, const char* name) {
  bool same = planned.dtype == given.dtype && planned.element_size == given.element_size &&
              planned.rank == given.rank;
  for (int k = 0; same && k < given.rank; ++k) {
    same = planned.extents[k] == given.extents[k] &&
           (given.extents[k] <= 1 || planned.strides[k] == given.strides[k]);
  }
  if (same) return;
  if (given.rank < 0 || given.rank > max_rank) fail(name, " has rank ", given.rank);
  fail("the plan was made for ", name, " of type ", to_string(planned.dtype), ", extents ",
       extents_of(planned), " and strides ", strides_of(planned), ", but it has type ",
       to_string(given.dtype), ", extents ", extents_of(given), " and strides ", strides_of(given));
}

void check_matches(const PlanData& plan, const Executor& exec, const Call& call) {
  const bool adds = call.addend.has_value();
  if (adds != plan.call.addend.has_value()) {
    fail("the plan is for ", adds ? "a copy" : "an add", ", but was given ", adds ? 3 : 2,
         " operands");
  }
  if (exec.on_device() != plan.request.on_device) {
    fail("the plan is for a ", exec.on_device() ? "host" : "device",
         " execution space, but was given the other kind");
  }
  check_matches(plan.call.dst, call.dst, adds ? "c" : "dst");
  check_matches(plan.call.src, call.src, adds ? "a" : "src");
  if (adds) check_matches(*plan.call.addend, *call.addend, "b");
}

}  // namespace

Plan make_plan(const Executor& exec, const Call& call, const Options& options) {
  const Call resolved = resolve(call);
  PlanData data{call, make_request(exec, resolved, options), route_of(exec, resolved, options)};
  data.call.dst.data = data.call.src.data = nullptr;
  if (data.call.addend) data.call.addend->data = nullptr;
  if (data.route == Route::kernels) {
    for_each_piece(make_problem(resolved), pointers_of(resolved), max_piece_words,
                   [&](const Problem& piece, const Pointers&) {
                     const Step step = plan_step(piece, data.request);
                     if (data.pieces++ == 0) data.step = step;
                   });
  }
  return Plan(data);
}

void run(const Executor& exec, const Call& call, const Plan& plan) {
  const PlanData& data = plan.data();
  check_matches(data, exec, call);
  const Call resolved = resolve({call.dst, call.src, call.addend, data.call.axes});
  run_resolved(exec, resolved, data.request.options, data.step ? &*data.step : nullptr);
}

}  // namespace detail
}  // namespace restride
