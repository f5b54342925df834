#include "support/fixture.hpp"

#include <optional>
#include <set>

#include <restride/error.hpp>
#include <restride/plan.hpp>

namespace restride::test {

std::optional<Plan> try_plan(const Space& space, const Call& call, const Options& options) {
  try {
    return space.plan(call, options);
  } catch (const Error&) {
    return std::nullopt;
  }
}

void PropertyTest::check_families(const Case& spec) {
  // One fault fails most cases, and its first report says all there is to say.
  if (HasFailure()) return;
  Trial trial(spec, space().memory());
  EXPECT_TRUE(check_override(trial, {})) << "the default call was refused" << spec;
  for (const Kernel kernel : forcible_kernels) {
    const bool ran = check_override(trial, {.kernel = kernel});
    EXPECT_TRUE(ran || kernel != Kernel::indexed) << "indexed must serve any strides" << spec;
  }
}

void PropertyTest::check_candidates(const Case& spec) {
  if (HasFailure()) return;
  Trial trial(spec, space().memory());
  std::set<std::string> seen;
  const auto check_all = [&](const Plan& plan) {
    for (const Plan& candidate : plan.candidates()) {
      if (seen.insert(to_string(candidate)).second) check_plan(trial, candidate);
    }
  };
  check_all(space().plan(trial.call(), {}));
  for (const Kernel kernel : forcible_kernels) {
    if (const auto plan = try_plan(space(), trial.call(), {.kernel = kernel})) check_all(*plan);
  }
}

bool PropertyTest::check_override(Trial& trial, const Options& options) {
  const std::optional<Plan> plan = try_plan(space(), trial.call(), options);
  if (!plan) {
    EXPECT_THROW(space().run(trial.call(), options), Error) << trial.spec();
    space().fence();
    EXPECT_TRUE(trial.is_untouched());
    return false;
  }
  if (options.kernel != Kernel::automatic && plan->kernel() != Kernel::automatic) {
    EXPECT_EQ(to_string(plan->kernel()), to_string(options.kernel)) << trial.spec();
  }
  space().run(trial.call(), options);
  space().fence();
  EXPECT_TRUE(trial.holds_result()) << "plan: " << *plan;
  ++served_[plan->kernel()];
  return true;
}

void PropertyTest::check_plan(Trial& trial, const Plan& plan) {
  space().execute(plan, trial.call());
  space().fence();
  EXPECT_TRUE(trial.holds_result()) << "plan: " << plan;
  ++served_[plan.kernel()];
}

void PropertyTest::check_refused(const Case& spec) {
  Trial trial(spec, space().memory());
  EXPECT_FALSE(check_override(trial, {})) << "the call was accepted" << spec;
}

void PropertyTest::expect_served(std::initializer_list<Kernel> kernels) {
  if (HasFailure()) return;
  for (const Kernel kernel : kernels) {
    if (kernel == Kernel::blocked && space().on_device()) continue;
    EXPECT_GT(served_[kernel], 0) << "no case ran through " << to_string(kernel);
  }
}

}  // namespace restride::test
