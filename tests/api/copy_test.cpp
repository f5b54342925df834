// Properties of copy and permute: every kernel moves exactly the elements that a plain loop does.
#include <algorithm>

#include "support/cases.hpp"
#include "support/fixture.hpp"

namespace restride::test {
namespace {

using enum Kernel;

class Copy : public PropertyTest {};

TEST_P(Copy, EveryPermutationUpToRank5) {
  Random random(1);
  for (int rank = 1; rank <= 5; ++rank) {
    Order axes = identity(rank);
    do {
      if (brief() && rank > 3 && !random.one_in(10)) continue;
      for (const Dtype dtype : word_types) {
        check_families(dense_permute(dtype, random_extents(random, rank, 12'000), axes));
      }
    } while (std::next_permutation(axes.begin(), axes.end()));
  }
  expect_served({contiguous, rows, tiled, indexed, blocked});
}

TEST_P(Copy, RandomPermutationsUpToRank8) {
  Random random(2);
  for (int i = 0; i < cases(150); ++i) {
    const int rank = 6 + i % 3;
    const Extents extents = random_extents(random, rank, small_count(random));
    check_families(dense_permute(word_types[i % 5], extents, random_order(random, rank)));
  }
  expect_served({tiled, indexed, blocked});
}

TEST_P(Copy, TransposesAroundTileEdges) {
  const Extents edges = brief() ? Extents{3, 64, 129} : Extents{2,  3,  15, 16,  17,  31,  32, 33,
                                                                63, 64, 65, 127, 128, 129, 257};
  for (const Dtype dtype : word_types) {
    for (const std::int64_t height : edges) {
      for (const std::int64_t width : edges) {
        check_families({left(dtype, {height, width}), right(dtype, {height, width})});
      }
    }
  }
  expect_served({tiled, indexed, blocked});
}

// Such tiles are transposed in registers, and stretch to take a whole side where that fits.
TEST_P(Copy, TransposesInWholeSectors) {
  const Extents sectors = brief() ? Extents{4, 12, 21} : Extents{4, 5, 8, 9, 12, 13, 17, 20, 21};
  for (const Element element : {Dtype::f16, Dtype::f32, Dtype::f64}) {
    for (const std::int64_t height : sectors) {
      for (const std::int64_t width : sectors) {
        const Extents extents{2, height * 32 / element.size, width * 32 / element.size};
        check_families(dense_permute(element, extents, {0, 2, 1}));
      }
    }
  }
  expect_served({tiled});
}

// One step of such a tile is a whole matrix, and longer than its rows usually are.
TEST_P(Copy, BatchesOfOddMatrices) {
  for (const Dtype dtype : {Dtype::u8, Dtype::f16, Dtype::f32}) {
    check_candidates(dense_permute(dtype, {41, 25, 85}, {0, 2, 1}));
    check_candidates(dense_permute(dtype, {150, 19, 21}, {0, 2, 1}));
  }
  expect_served({tiled});
}

// At this size, the planner probes the banks of scratch.
TEST_P(Copy, SixteenMillionBytesInTiles) {
  if (quick()) GTEST_SKIP() << "this is a quick run";
  Random random(8);
  for (int i = 0; i < 2; ++i) {
    const Extents extents{random.between(2, 70), random.between(2, 70)};
    const std::int64_t rest = (1 << 24) / (extents[0] * extents[1]) + 1;
    Trial trial(dense_permute(Dtype::u8, {extents[0], rest, extents[1]}, {2, 1, 0}),
                space().memory());
    EXPECT_TRUE(check_override(trial, {.kernel = tiled})) << "refused" << trial.spec();
  }
}

TEST_P(Copy, EveryShortLength) {
  for (const Dtype dtype : word_types) {
    for (std::int64_t length = 1; length <= (brief() ? 3 : 70); ++length) {
      const Layout run = right(dtype, {length}).shifted(length % 5);
      check_families({run, run});
    }
  }
  expect_served({contiguous, rows, indexed});
}

TEST_P(Copy, SmallStridedArrays) {
  Random random(3);
  for (int i = 0; i < cases(1000); ++i) {
    const Dtype dtype = word_types[i % 5];
    check_families(random_copy(random, dtype, dtype, small_count(random)));
  }
  expect_served({contiguous, rows, tiled, indexed, blocked});
}

TEST_P(Copy, MediumStridedArrays) {
  Random random(4);
  for (int i = 0; i < cases(60); ++i) {
    const Dtype dtype = word_types[i % 5];
    check_families(random_copy(random, dtype, dtype, medium_count(random, dtype)));
  }
  expect_served({tiled, indexed, blocked});
}

TEST_P(Copy, ShortAxesAgainstLongOnes) {
  for (const Dtype dtype : word_types) {
    for (const std::int64_t components : brief() ? Extents{3} : Extents{2, 3, 4, 5, 7, 9}) {
      const Extents extents{40'000 + components % 4, components};
      check_families({left(dtype, extents), right(dtype, extents)});
      check_families({right(dtype, extents), left(dtype, extents)});
    }
  }
  expect_served({tiled, indexed, blocked});
}

TEST_P(Copy, EveryCandidatePlan) {
  Random random(5);
  for (int i = 0; i < cases(100); ++i) {
    const Dtype dtype = word_types[i % 5];
    const std::int64_t count = i % 7 == 0 ? medium_count(random, dtype) / 2 : small_count(random);
    check_candidates(random_copy(random, dtype, dtype, count));
  }
  expect_served({rows, tiled, indexed, blocked});
}

// A struct may have any size, and may be aligned to less than its size.
TEST_P(Copy, ElementsOfAnySizeAndAlignment) {
  Random random(6);
  for (int i = 0; i < cases(300); ++i) {
    const Element element(random.pick({1, 2, 3, 4, 5, 6, 8, 12, 16, 20, 24, 32, 48, 100, 1000}));
    Case spec = random_copy(random, element, element, small_count(random) * 4 / element.size + 1);
    if (random.one_in(2)) spec.dst.start += random.pick({1, 2, 4, 8});
    if (random.one_in(2)) spec.src.start += random.pick({1, 2, 4, 8});
    check_families(spec);
  }
  expect_served({rows, tiled, indexed, blocked});
}

TEST_P(Copy, SourcesWithArbitraryStrides) {
  Random random(7);
  for (int i = 0; i < cases(200); ++i) {
    const Dtype dtype = word_types[i % 5];
    Case spec = random_copy(random, dtype, dtype, small_count(random));
    for (std::int64_t& stride : spec.src.strides) stride = random.pick({0, 1, 1, 2, 3, 16, 37});
    check_families(spec);
  }
  expect_served({indexed});
}

RESTRIDE_ON_EVERY_SPACE(Copy);

}  // namespace
}  // namespace restride::test
