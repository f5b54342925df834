#include <algorithm>
#include <chrono>
#include <limits>
#include <vector>

#include <restride/plan.hpp>

#include "core/overlap.hpp"
#include "core/text.hpp"
#include "core/validate.hpp"
#include "dispatch/cache.hpp"
#include "dispatch/submit.hpp"
#include "gpu/device/device.hpp"

namespace restride::detail {
namespace {

double seconds_per_run(const Executor& exec, const Call& call, const Plan& plan, int runs) {
  const auto start = std::chrono::steady_clock::now();
  for (int k = 0; k < runs; ++k) submit(exec, call, plan);
  exec.fence();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / runs;
}

void refuse_in_place(const Executor& exec, const Call& call) {
  if (prepared(exec, call, {}).action == Action::nothing) return;
  for (int k = src_operand; k < call.count; ++k) {
    if (!identical(call.dst(), call.arrays[k])) continue;
    fail("tuning runs a call many times, so ", name_of(call, dst_operand), " at ", call.dst().data,
         " must not be ", name_of(call, k));
  }
}

}  // namespace

Plan tune(const Executor& exec, const Call& call, const Plan& plan) {
  const KeepsDevice keeps(exec.on_device());
  refuse_in_place(exec, as_planned(call, plan));
  // A round is long enough to hide the fence. Each goes over all candidates in turn, so that a
  // change of clock speed favours none, and drop those that are far behind.
  constexpr double round_seconds = 1e-3;
  constexpr int rounds = 3;
  constexpr double hopeless = 1.3;

  const std::vector<Plan> plans = plan.candidates();
  std::vector<double> seconds(plans.size(), std::numeric_limits<double>::infinity());
  exec.fence();
  seconds_per_run(exec, call, plan, 1);
  if (plans.size() == 1) return plan;
  const int runs = static_cast<int>(
      std::clamp(round_seconds / seconds_per_run(exec, call, plan, 1), 1.0, 100.0));

  for (int round = 0; round <= rounds; ++round) {
    const double best = *std::min_element(seconds.begin(), seconds.end());
    for (std::size_t k = 0; k < plans.size(); ++k) {
      if (round > 1 && seconds[k] > hopeless * best) continue;
      // The first round also loads each kernel.
      seconds[k] =
          std::min(seconds[k], seconds_per_run(exec, call, plans[k], round > 0 ? runs : 1));
    }
  }
  return plans[std::min_element(seconds.begin(), seconds.end()) - seconds.begin()];
}

}  // namespace restride::detail
