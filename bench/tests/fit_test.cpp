#include "fit/fit.hpp"

#include <gtest/gtest.h>

#include <cmath>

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

constexpr float stamp_tolerance = 3e-5F;

TEST(Fit, EveryGpuWasFittedToThePresentModel) {
  for (const detail::GpuTuning& tuning : detail::all_tunings()) {
    EXPECT_NEAR(stamp_of(tuning), tuning.stamp, stamp_tolerance)
        << "the cost model has changed since it was fitted to the " << tuning.gpu
        << "; fit it again, as CONTRIBUTING.md says under \"Add a GPU\"";
  }
}

TEST(Fit, AStampShowsAChangeOfAnyCost) {
  const detail::GpuTuning& fitted = detail::reference_gpu().tuning;
  using detail::GpuTuning;
  for (const auto constant : {&GpuTuning::src_cut_bytes, &GpuTuning::dst_cut_bytes,
                              &GpuTuning::bank_cycles, &GpuTuning::cache_lines}) {
    GpuTuning changed = fitted;
    changed.*constant *= 1.2F;
    EXPECT_GT(std::abs(stamp_of(changed) - stamp_of(fitted)), stamp_tolerance);
  }
}

TEST(Fit, PrintsALineOfTheTable) {
  EXPECT_EQ(to_source({"X1", 6.5F, 3, 2, 55, 24, 1e6F, 860, 105, 1, 250, 50, 1.5F}),
            "GpuTuning{\"X1\", 6.50e+00F, 3.00e+00F, 2.00e+00F, 5.50e+01F, 2.40e+01F, 1.00e+06F, "
            "8.60e+02F, 1.05e+02F, 1.00e+00F, 2.50e+02F, 5.00e+01F, 1.50000F},");
}

}  // namespace
}  // namespace restride::bench
