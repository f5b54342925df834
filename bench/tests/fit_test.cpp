#include "fit/fit.hpp"

#include <gtest/gtest.h>

#include "fit/planning.hpp"
#include "input/random.hpp"

namespace restride::bench {
namespace {

TEST(Fit, MovesTowardTheConstantsThatPickTheFastPlans) {
  const detail::GpuModel& start = detail::reference_gpu();
  detail::GpuModel truth = start;
  truth.tuning.instructions /= 2;
  std::vector<Measured> cases;
  for (const Case& work : random_copies(12, 3)) {
    Measured& measured = cases.emplace_back(Measured{work, {{"a slow plan", 0.1}}});
    measured.shares[plan_text(work, &start)] = 0.5;
    measured.shares[plan_text(work, &truth)] = 1;
  }
  const double before = shares_under(cases, start).geometric_mean();
  ASSERT_LT(before, 0.9);
  EXPECT_GT(shares_under(cases, fitted(cases, start)).geometric_mean(), before + 0.05);
}

TEST(Fit, PrintsALineOfTheTable) {
  EXPECT_EQ(to_source({"X1", 6.5F, 3, 2, 55, 0.024F, 1e6F, 860, 105, 1, 77, 56}),
            "GpuTuning{\"X1\", 6.50F, 3.00F, 2.00F, 55.0F, 0.0240F, 1.00e+06F, 860.F, 105.F, "
            "1.00F, 77.0F, 56.0F},");
}

}  // namespace
}  // namespace restride::bench
