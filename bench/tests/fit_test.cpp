#include "fit/fit.hpp"

#include <gtest/gtest.h>

#include "fit/planning.hpp"
#include "input/random.hpp"

namespace restride::bench {
namespace {

TEST(Fit, MovesTowardTheConstantsThatPickTheFastPlans) {
  const detail::GpuModel& start = detail::reference_gpu();
  detail::GpuModel truth = start;
  truth.tuning.latency /= 2;
  std::vector<Measured> cases;
  for (const Case& work : random_copies(24, 3)) {
    Measured& measured = cases.emplace_back(Measured{work, {{"a slow plan", 0.1}}});
    measured.shares[plan_text(work, start)] = 0.5;
    measured.shares[plan_text(work, truth)] = 1;
  }
  const double before = shares_under(cases, start).geometric_mean();
  ASSERT_LT(before, 0.9);
  EXPECT_GT(shares_under(cases, fitted(cases, start)).geometric_mean(), before + 0.05);
}

TEST(Fit, PrintsALineOfTheTable) {
  EXPECT_EQ(to_source({"X1", 6.5F, 3, 2, 55, 0.024F, 1e6F, 860, 105, 1, 250, 50}),
            "GpuTuning{\"X1\", 6.50e+00F, 3.00e+00F, 2.00e+00F, 5.50e+01F, 2.40e-02F, 1.00e+06F, "
            "8.60e+02F, 1.05e+02F, 1.00e+00F, 2.50e+02F, 5.00e+01F},");
}

}  // namespace
}  // namespace restride::bench
