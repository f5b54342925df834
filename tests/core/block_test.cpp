#include <restride/block.hpp>

#include <gtest/gtest.h>

#include "support/expect_error.hpp"
#include "support/layout.hpp"

namespace restride::test {
namespace {

TEST(BlockOf, RanksCountWithTheLastAxisFastestAndTheFirstPartsAreLonger) {
  const Block block = block_of({10, 7, 5}, {3, 2, 1}, 3);
  EXPECT_EQ(block.first, (Extents{4, 4, 0}));
  EXPECT_EQ(block.extents, (Extents{3, 3, 5}));
  EXPECT_EQ(block_of({10, 7, 5}, {3, 2, 1}, 0).extents, (Extents{4, 4, 5}));
}

TEST(BlockOf, ThePartsFollowEachOtherAndCoverTheAxis) {
  for (std::int64_t extent = 0; extent < 12; ++extent) {
    for (std::int64_t parts = 1; parts < 15; ++parts) {
      std::int64_t next = 0;
      for (std::int64_t rank = 0; rank < parts; ++rank) {
        const Block block = block_of({extent}, {parts}, rank);
        EXPECT_EQ(block.first[0], next);
        next += block.extents[0];
      }
      EXPECT_EQ(next, extent);
      EXPECT_EQ(block_of({extent}, {parts}, parts).extents[0], 0);
    }
  }
}

TEST(BlockOf, ListsThatDoNotFitAreRefused) {
  EXPECT_TRUE(throws_naming({"rank 2", "rank 1"}, [] { block_of({4, 4}, {2}, 0); }));
  EXPECT_TRUE(throws_naming({"4", "0 parts"}, [] { block_of({4}, {0}, 0); }));
  EXPECT_TRUE(throws_naming({"-4"}, [] { block_of({-4}, {1}, 0); }));
  EXPECT_TRUE(throws_naming({"rank -1"}, [] { block_of({4}, {1}, -1); }));
}

}  // namespace
}  // namespace restride::test
