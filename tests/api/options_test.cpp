// Overrides change how a call runs and never its result.
#include <limits>

#include "support/cases.hpp"
#include "support/expect_error.hpp"
#include "support/fixture.hpp"

namespace restride::test {
namespace {

using enum Kernel;

class Overrides : public PropertyTest {
 protected:
  const Case transpose_{left(Dtype::f32, {300, 200}), right(Dtype::f32, {300, 200})};
};

TEST_P(Overrides, AnyTile) {
  Random random(31);
  int ran = 0;
  const int count = cases(250);
  for (int i = 0; i < count && !HasFailure(); ++i) {
    Trial trial(random_case(random, i % 25 == 0 ? 300'000 : small_count(random)), space().memory());
    const auto side = [&] { return random.pick({0, 1, 3, 8, 16, 24, 32, 33, 64, 100, 128, 512}); };
    for (const Kernel kernel : {automatic, tiled, tiled, blocked}) {
      ran += check_override(trial, {.kernel = kernel, .tile = {side(), side()}}) ? 1 : 0;
    }
  }
  EXPECT_GT(ran, count / 2);
  expect_served({tiled, blocked});
}

TEST_P(Overrides, AnyLaunchShape) {
  Random random(32);
  for (int i = 0; i < cases(250) && !HasFailure(); ++i) {
    Case spec = random_case(random, i % 25 == 0 ? 300'000 : small_count(random));
    if (i % 8 == 0) spec = {right(Dtype::f32, {9'001 + i}), right(Dtype::f32, {9'001 + i})};
    Trial trial(spec, space().memory());
    for (const Kernel kernel : {automatic, contiguous, rows, tiled, indexed}) {
      const Options options{.kernel = kernel,
                            .teams = random.pick({0, 1, 2, 3, 7, 521, 70'000}),
                            .team_size = random.pick({0, 1, 32, 33, 64, 96, 128, 256, 512, 1024})};
      const bool ran = check_override(trial, options);
      EXPECT_TRUE(ran || kernel != indexed || options.team_size > 256)
          << options.teams << " teams of " << options.team_size << spec;
    }
  }
  expect_served({contiguous, rows, tiled, indexed});
}

TEST_P(Overrides, ShowInThePlan) {
  Trial trial(transpose_, space().memory());
  const Options options{.kernel = tiled, .tile = {32, 64}, .teams = 5, .team_size = 128};
  const Plan plan = space().plan(trial.call(), options);
  EXPECT_EQ(plan.tile().src, 32);
  EXPECT_EQ(plan.tile().dst, 64);
  EXPECT_EQ(plan.teams(), 5);
  EXPECT_EQ(plan.team_size(), 128);
  EXPECT_TRUE(check_override(trial, options));
}

TEST_P(Overrides, AccessModesPickTheirFamilies) {
  const Layout run = right(Dtype::f32, {5'000});
  Trial trial({run, run, run}, space().memory());
  EXPECT_EQ(space().plan(trial.call(), {.access = Access::gather}).kernel(), indexed);
  EXPECT_NE(space().plan(trial.call(), {.access = Access::packed}).kernel(), indexed);
}

TEST_P(Overrides, ImpossibleOnesAreRefused) {
  Trial trial(transpose_, space().memory());
  const auto refused = [&](const std::string& named, const Options& options) {
    return throws_naming({named}, [&] { space().run(trial.call(), options); });
  };
  constexpr int huge = std::numeric_limits<int>::max();
  EXPECT_TRUE(refused("contiguous", {.kernel = contiguous}));
  EXPECT_TRUE(refused("rows", {.kernel = rows}));
  EXPECT_TRUE(refused("gather", {.kernel = tiled, .access = Access::gather}));
  EXPECT_TRUE(refused("packed", {.kernel = indexed, .access = Access::packed}));
  EXPECT_TRUE(refused("tile", {.kernel = indexed, .tile = {32, 32}}));
  EXPECT_TRUE(refused("-7", {.tile = {-7, 32}}));
  EXPECT_TRUE(refused("-3", {.teams = -3}));
  EXPECT_TRUE(refused("-5", {.team_size = -5}));
  EXPECT_TRUE(refused("1025", {.team_size = max_team_size + 1}));
  if (space().on_device()) {
    EXPECT_TRUE(refused("blocked", {.kernel = blocked}));
  }
  space().fence();
  EXPECT_TRUE(trial.is_untouched());
  // Refusing these or cutting them down to the array is right; overflowing is not.
  for (const Kernel kernel : {automatic, tiled, blocked}) {
    check_override(trial, {.kernel = kernel, .tile = {huge, huge}});
  }
}

TEST_P(Overrides, FarMoreTeamsThanWork) {
  if (quick()) GTEST_SKIP() << "a checker would follow billions of idle threads";
  const Layout run = right(Dtype::f32, {5'000});
  Trial trial({run, run, run}, space().memory());
  // The number of threads is 2^32, which is 0 in a 32-bit stride.
  for (const Kernel kernel : {contiguous, rows, indexed}) {
    EXPECT_TRUE(check_override(trial, {.kernel = kernel, .teams = 1 << 24, .team_size = 256}));
  }
}

RESTRIDE_ON_EVERY_SPACE(Overrides);

}  // namespace
}  // namespace restride::test
