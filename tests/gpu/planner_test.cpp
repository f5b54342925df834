// The rules that choose a GPU's kernel. Planning touches no element, so no GPU is needed.
#include "gpu/planner/planner.hpp"

#include <gtest/gtest.h>

#include "support/lowered.hpp"

namespace restride::test {
namespace {

Kernel kernel_for(const Layout& dst, const Layout& src, const Options& options = {}) {
  const detail::Request request{options, true, 1, dst.element.size, 1, &detail::reference_gpu()};
  return kernel_of(plan_for_gpu(problem_of(Case{dst, src}), request));
}

Kernel transposing_each(const Layout& dst, const Options& options = {}) {
  return kernel_for(dst, dense(dst.element, dst.extents, {0, 2, 1}), options);
}

TEST(Planner, ChoosesByTheFastestAxesAndTheSize) {
  const Layout large = right(Dtype::f32, {4000, 3000});
  EXPECT_EQ(kernel_for(large, large), Kernel::contiguous);
  EXPECT_EQ(kernel_for(right(Dtype::f32, {4000, 2048}), large.slice(1, 0, 2048)), Kernel::rows);
  EXPECT_EQ(kernel_for(large, left(Dtype::f32, {4000, 3000})), Kernel::tiled);
  EXPECT_EQ(kernel_for(right(Dtype::f32, {40, 30}), left(Dtype::f32, {40, 30})), Kernel::indexed);
}

TEST(Planner, TilesTheBatchesThatGatheringWouldSlow) {
  const Layout matrices = right(Dtype::f64, {1'000'000, 5, 7});
  EXPECT_EQ(transposing_each(right(Dtype::f32, matrices.extents)), Kernel::tiled);
  EXPECT_EQ(transposing_each(right(Dtype::f64, {100'000, 17, 19})), Kernel::tiled);
  EXPECT_EQ(transposing_each(matrices.shifted(1)), Kernel::tiled);
  EXPECT_EQ(transposing_each(matrices, {.access = Access::packed}), Kernel::tiled);
  EXPECT_EQ(kernel_for(matrices, left(Dtype::f64, matrices.extents)), Kernel::tiled);
}

TEST(Planner, TilesAnInputInTheSameOrderOnlyToPackItsNarrowWords) {
  const auto reversing = [](const Layout& line) { return kernel_for(line, line.flipped(0)); };
  EXPECT_EQ(reversing(right(Dtype::u8, {1 << 27})), Kernel::tiled);
  EXPECT_EQ(reversing(right(Dtype::f64, {1 << 24})), Kernel::indexed);
  EXPECT_EQ(kernel_for(right(Dtype::u8, {1 << 26}), {Dtype::u8, {1 << 26}, {2}}), Kernel::indexed);
}

TEST(Planner, SparesTheBanksWhenItReversesBytes) {
  for (const std::int64_t bytes : {20'000'000, 40'000'000, 300'000'000}) {
    const Layout line = right(Dtype::u8, {bytes});
    const detail::Request request{{}, true, 1, 1, 1, &detail::reference_gpu()};
    const detail::GpuPlan plan = plan_for_gpu(problem_of(Case{line, line.flipped(0)}), request);
    EXPECT_TRUE(std::get<detail::Tiling>(plan.family).shape.is_rotated()) << bytes;
  }
}

TEST(Planner, TilesNoWideInputThatTheFirstLevelCacheHolds) {
  const Layout out = right(Dtype::f64, {100'000, 31, 9});
  EXPECT_EQ(kernel_for(out, {Dtype::f64, out.extents, {0, 1, 31}}), Kernel::indexed);
}

TEST(Planner, TilesNeitherScatteredSectorsNorATurnedBroadcastOfWideWords) {
  const Layout sparse{Dtype::f64, {3000, 3, 2, 500}, {48000, 16, 4, 96}};
  EXPECT_EQ(kernel_for(right(Dtype::f64, sparse.extents), sparse), Kernel::indexed);
  const Layout repeated{Dtype::c128, {3, 150, 130, 110}, {19500, 1, 150, 0}};
  EXPECT_EQ(kernel_for(right(Dtype::c128, repeated.extents), repeated), Kernel::indexed);
}

TEST(Planner, KnowsWhenTheTilesReachARangesNeighbourInMemory) {
  const auto frame_of = [](const Layout& dst, const Layout& src) {
    const detail::Problem problem = problem_of(Case{dst, src});
    const detail::Chains chains = find_chains(problem).value_or(detail::Chains{});
    return make_frame(problem, detail::reference_gpu(), chains, 0, 0).value_or(detail::TileFrame{});
  };
  const Layout dense = right(Dtype::f64, {320, 300, 352});
  const auto interior = frame_of(dense, {Dtype::f64, dense.extents, {1, 322, 322 * 302}});
  EXPECT_EQ(interior.src.neighbour, 352);
  EXPECT_EQ(interior.src.in_bursts, 16);
  EXPECT_EQ(interior.dst.in_bursts, detail::burst_bytes);
  const auto cropped = frame_of(dense, {Dtype::f64, dense.extents, {1, 640, 640 * 300}});
  EXPECT_GT(cropped.src.neighbour, 320 * 300 * 352);
}

TEST(Planner, GivesTheLargestTeamsToALongAddButNotToACopy) {
  const Layout line = right(Dtype::f32, {1 << 27});
  const detail::Request request{{}, true, 1, 4, 1, &detail::reference_gpu()};
  EXPECT_EQ(plan_for_gpu(problem_of(Case{line, line, line}), request).grid.team_size, 1024);
  EXPECT_EQ(plan_for_gpu(problem_of(Case{line, line}), request).grid.team_size, 128);
}

TEST(Planner, GivesAThreadSeveralWordsInTheLargestPiece) {
  const Layout largest = right(Dtype::c128, {1 << 30});
  const detail::Request request{{.access = Access::gather}, true, 1, 16, 1,
                                &detail::reference_gpu()};
  const auto plan = plan_for_gpu(problem_of(Case{largest, largest}), request);
  EXPECT_EQ(std::get<detail::Indexed>(plan.family).words.count, 2);
}

TEST(Planner, KeepsTheStepBetweenAThreadsWordsIn32Bits) {
  const Layout packed = right(Dtype::u8, {64, 100'000});
  const Layout spread{Dtype::u8, packed.extents, {std::int64_t{1} << 31, 1}};
  const detail::Request request{{.access = Access::gather}, true, 1, 1, 1,
                                &detail::reference_gpu()};
  const detail::Problem problem = problem_of(Case{left(Dtype::u8, packed.extents), spread});
  for (const auto& plan : gpu_candidates(problem, request)) {
    const auto& indexed = std::get<detail::Indexed>(plan.family);
    if (indexed.words.count == 1) continue;
    const detail::OrderDigit own = indexed.order.value_or(detail::ThreadOrder{}).own;
    EXPECT_EQ(indexed.words.step[1], own.spacing * problem.axes[own.axis].stride[1]);
  }
}

detail::Indexed gathering(const Case& spec) {
  const detail::Request request{{.access = Access::gather}, true, 1,
                                spec.dst.element.size,      1,    &detail::reference_gpu()};
  return std::get<detail::Indexed>(plan_for_gpu(problem_of(spec), request).family);
}

TEST(Planner, GivesAShortCallMoreThreadsWithFewerWords) {
  const auto words = [](std::int64_t count) {
    return gathering({right(Dtype::u8, {count}), {Dtype::u8, {count}, {2}}}).words.count;
  };
  EXPECT_EQ(words(1 << 19), 8);
  EXPECT_EQ(words(1 << 26), 16);
}

TEST(Planner, PrefetchesPartialSectorsUnlessTheirLinesAreMostlyGaps) {
  const auto prefetches = [](std::int64_t run, std::int64_t pitch) {
    const Extents extents{1 << 20, run};
    return gathering({{Dtype::f32, extents, {pitch, 1}}, right(Dtype::f32, extents)})
        .words.prefetches;
  };
  EXPECT_TRUE(prefetches(3, 4));
  EXPECT_TRUE(prefetches(11, 27));
  EXPECT_FALSE(prefetches(3, 16));
  EXPECT_FALSE(prefetches(16, 32));
}

TEST(Planner, ReadsABroadcastRowOnceIfTheCacheCannotKeepIt) {
  const auto plan_for = [](std::int64_t length) {
    const Layout rows = right(Dtype::f32, {7, length});
    const Layout repeated{Dtype::f32, rows.extents, {0, 1}};
    const detail::Request request{{}, true, 1, 4, 1, &detail::reference_gpu()};
    return plan_for_gpu(problem_of(Case{rows, repeated}), request);
  };
  EXPECT_EQ(kernel_of(plan_for(1 << 20)), Kernel::rows);
  const auto indexed = std::get<detail::Indexed>(plan_for(1 << 24).family);
  const auto wave = static_cast<float>(detail::reference_gpu().limits.wave());
  EXPECT_GE(indexed.order.value_or(detail::ThreadOrder{}).box(wave, true)[1], 7);
}

TEST(Planner, TakesTheConstantsOfTheGpuThatIsNamed) {
  EXPECT_EQ(detail::tuning_for("NVIDIA H200 NVL").gpu, "H200");
  EXPECT_EQ(detail::tuning_for("NVIDIA L4").gpu, "H100");
}

}  // namespace
}  // namespace restride::test
