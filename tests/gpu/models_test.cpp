// Plans for other GPUs must stay within their limits, and are run here by the CPU.
#include <gtest/gtest.h>

#include <ostream>

#include "dispatch/launch.hpp"
#include "support/cases.hpp"
#include "support/expect_error.hpp"
#include "support/lowered.hpp"

namespace restride::test {
namespace {

struct Gpu {
  const char* name;
  detail::GpuLimits limits;
};

constexpr int kib = 1024;

// From the vendors' tables, and the maxima that Kokkos 4.7 reports on each back end.
constexpr std::array gpus{
    Gpu{"sm_70", {32, 80, 2048, 64 * kib, 96 * kib, 1024, 40936}},
    Gpu{"sm_75", {32, 40, 1024, 64 * kib, 64 * kib, 1024, 40936}},
    Gpu{"sm_80", {32, 108, 2048, 64 * kib, 164 * kib, 1024, 40936}},
    Gpu{"sm_86", {32, 72, 1536, 64 * kib, 100 * kib, 1024, 40936}},
    Gpu{"sm_86_running_a_build_for_sm_80", {32, 72, 1536, 64 * kib, 100 * kib, 768, 40936}},
    Gpu{"sm_89", {32, 58, 1536, 64 * kib, 100 * kib, 1024, 40936}},
    Gpu{"sm_90", {32, 132, 2048, 64 * kib, 228 * kib, 1024, 40936}},
    Gpu{"sm_100", {32, 148, 2048, 64 * kib, 228 * kib, 1024, 40936}},
    Gpu{"sm_120", {32, 170, 1536, 64 * kib, 100 * kib, 1024, 40936}},
    Gpu{"MI250X", {64, 110, 2048, 64 * kib, 64 * kib, 1024, 57320}},
    Gpu{"MI300", {64, 304, 2048, 64 * kib, 64 * kib, 1024, 57320}},
    Gpu{"IntelMax", {32, 512, 2048, 64 * kib, 128 * kib, 1024, 32 * kib}},
    Gpu{"SyclOnNvidia", {32, 108, 2048, 64 * kib, 48 * kib, 256, 32 * kib}}};

std::ostream& operator<<(std::ostream& out, const Gpu& gpu) { return out << gpu.name; }

class Models : public testing::TestWithParam<Gpu> {
 protected:
  [[nodiscard]] detail::Request request(const Case& spec, const Options& options = {}) const {
    return {options, true, 1, spec.dst.element.size, 1, &model_};
  }

  [[nodiscard]] std::vector<detail::Launches> plans(const detail::Problem& problem,
                                                    const detail::Request& request) const {
    auto all = candidate_launches(problem, request);
    all.push_back(plan_launches(problem, request));
    return all;
  }

  void check_limits(const Case& spec, const Options& options = {}) const {
    for (const detail::Launches& launches : plans(problem_of(spec), request(spec, options))) {
      for (const detail::Launch& launch : launches) {
        const detail::Grid& grid = launch.on_gpu->grid;
        EXPECT_LE(grid.team_size, model_.limits.team_size) << to_string(launch) << spec;
        EXPECT_LE(grid.scratch_bytes + detail::bank_line_bytes, model_.limits.team_scratch)
            << to_string(launch) << spec;
      }
    }
  }

  const detail::GpuModel model_{GetParam().limits, detail::tuning_for(GetParam().name)};
};

TEST_P(Models, EveryPlanIsWithinTheLimits) {
  const Layout vector = right(Dtype::f32, {1 << 28});
  check_limits({vector, vector});
  check_limits({vector, vector, vector});
  check_limits({right(Dtype::f64, {4096, 48, 80}), dense(Dtype::f64, {4096, 48, 80}, {0, 2, 1})});
  for (const Dtype dtype : word_types) {
    for (const std::int64_t side : {160, 192, 8191, 8192}) {
      check_limits({right(dtype, {side, side}), left(dtype, {side, side})});
    }
  }
  Random random(131);
  for (int i = 0; i < cases(200) && !HasFailure(); ++i) check_limits(random_case(random, 1 << 24));
}

TEST_P(Models, ATileOfUpTo48KiBIsCutDownToFit) {
  check_limits({right(Dtype::f32, {999, 999}), left(Dtype::f32, {999, 999})}, {.tile = {104, 104}});
}

TEST_P(Models, ATeamThatIsTooLargeIsRefused) {
  const Layout vector = right(Dtype::f32, {1 << 20});
  const int most = model_.limits.team_size;
  check_limits({vector, vector}, {.team_size = most});
  EXPECT_TRUE(throws_naming({std::to_string(most + 1), std::to_string(most)}, [&] {
    check_limits({vector, vector}, {.team_size = most + 1});
  }));
}

TEST_P(Models, TheirPlansAreRight) {
  Random random(132);
  if (default_memory() == Memory::device) GTEST_SKIP() << "a real GPU has limits of its own";
  const auto gpu = make_gpu();
  for (int i = 0; i < cases(30); ++i) {
    const Extents even{160, 192};
    const Dtype dtype = word_types[i % word_types.size()];
    const Case spec =
        i < 5 ? Case{right(dtype, even), left(dtype, even)} : random_case(random, 20'000);
    Trial trial(spec, Memory::host);
    const auto all = plans(problem_of(trial.call()), request(spec));
    for (const detail::Launches& launches : {all.front(), random.pick(all)}) {
      enqueue(gpu->executor(), launches, arguments_of(trial.call()));
      ASSERT_TRUE(trial.holds_result()) << to_string(launches.front());
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Models, testing::ValuesIn(gpus), testing::PrintToStringParamName());

}  // namespace
}  // namespace restride::test
