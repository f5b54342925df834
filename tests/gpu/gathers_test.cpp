// The planner varies how a tile's words are gathered only in long calls. Here short ones are run in
// every such way.
#include <gtest/gtest.h>

#include "dispatch/launch.hpp"
#include "support/cases.hpp"
#include "support/lowered.hpp"

namespace restride::test {
namespace {

using detail::TileShape;

void vary_gathers(Random& random, const detail::Problem& problem, TileShape& shape) {
  shape.store_lanes = 1 << random.between(1, 6);
  shape.interleave(random.one_in(2), problem.src_word);
  shape.swizzle = TileShape::no_swizzle;
  shape.rotation = TileShape::no_rotation;
  if (random.one_in(3)) {
    shape.swizzle = 3 + random.below(3);
  } else if (random.one_in(2)) {
    shape.rotation = random.below(4);
  }
}

TEST(Gathers, AreRightWithAnyLanesOrderOfRowsSwizzleOrRotation) {
  Random random(181);
  const auto space = make_gpu();
  const detail::GpuModel& gpu = space->executor().gpu();
  int varied = 0;
  for (int i = 0; i < cases(400); ++i) {
    const Dtype dtype = i % 2 == 0 ? Dtype::u8 : Dtype::f16;
    const Case spec =
        i % 4 == 3 ? random_case(random, 20'000) : random_copy(random, dtype, dtype, 30'000);
    Trial trial(spec, Memory::device);
    const detail::Request request{{}, true, 1, spec.dst.element.size, 1, &gpu};
    const auto candidates = candidate_launches(problem_of(trial.call()), request);
    detail::Launches launches = random.pick(candidates);
    const detail::Problem& problem = launches.front().problem;
    auto& [grid, family] = *launches.front().on_gpu;
    auto* tiling = std::get_if<detail::Tiling>(&family);
    const auto chains = find_chains(problem);
    if (tiling == nullptr || !chains) continue;

    TileShape shape = tiling->shape;
    vary_gathers(random, problem, shape);
    *tiling = make_tiling(problem, gpu, *chains, shape, grid);
    enqueue(space->executor(), launches, arguments_of(trial.call()));
    space->fence();
    ASSERT_TRUE(trial.holds_result()) << to_string(launches.front());
    ++varied;
  }
  EXPECT_GT(varied, cases(400) / 4);
}

}  // namespace
}  // namespace restride::test
