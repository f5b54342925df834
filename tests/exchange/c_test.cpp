// The exchange of restride_exchange.h.
#include <gtest/gtest.h>
#include <restride_exchange.h>

#include <array>
#include <string>

#include "exchange/ranks.hpp"

namespace restride::test {
namespace {

using Cells = std::array<int, 3>;

restride_array line(const int* data, std::int64_t length) {
  restride_array array{};
  array.data = data;
  array.dtype = RESTRIDE_I32;
  array.rank = 1;
  array.extents[0] = length;
  array.strides[0] = 1;
  return array;
}

/// Each rank has one cell of a ring, between two ghost cells.
int create_ring(restride_exchange** ring, const Cells& cells, int dtype = RESTRIDE_I32) {
  const restride_piece to{line(cells.data(), 3), {my_rank() - 1}, 0};
  restride_piece from{line(&cells[1], 1), {my_rank()}, 0};
  from.array.dtype = dtype;
  const restride_exchange_options options{{rank_count()}, 1, 0, 0, &to.array, 1};
  return restride_exchange_create(ring, MPI_COMM_WORLD, &to, 1, &from, 1, &options);
}

TEST(FromC, AHaloIsFilledAndFoldedInAnyArrayLikeItsParameter) {
  restride_exchange* ring = nullptr;
  EXPECT_EQ(create_ring(&ring, Cells{}), RESTRIDE_OK);
  Cells cells{-1, my_rank(), -1};
  const restride_array argument = line(cells.data(), 3);
  EXPECT_EQ(restride_exchange_start(ring, RESTRIDE_FORWARD, &argument, 1), RESTRIDE_OK);
  for (int arrived = 0; arrived == 0;) ASSERT_EQ(restride_exchange_test(ring, &arrived), 0);
  EXPECT_EQ(restride_exchange_finish(ring), RESTRIDE_OK);
  const int ranks = rank_count();
  EXPECT_EQ(cells, (Cells{(my_rank() + ranks - 1) % ranks, my_rank(), (my_rank() + 1) % ranks}));
  EXPECT_EQ(restride_exchange_run(ring, RESTRIDE_FOLD, &argument, 1), RESTRIDE_OK);
  EXPECT_EQ(cells[1], 3 * my_rank());

  EXPECT_EQ(restride_exchange_run(ring, RESTRIDE_FOLD, nullptr, 1), RESTRIDE_BAD_INPUT);
  EXPECT_EQ(restride_exchange_run(ring, 9, &argument, 1), RESTRIDE_BAD_INPUT);
  EXPECT_EQ(restride_exchange_finish(ring), RESTRIDE_BAD_INPUT);
  EXPECT_EQ(restride_exchange_finish(nullptr), RESTRIDE_BAD_INPUT);
  restride_exchange_free(ring);
}

TEST(FromC, APieceThatOneRankCannotReadFailsOnAll) {
  restride_exchange* ring = nullptr;
  EXPECT_EQ(create_ring(&ring, Cells{}, my_rank() == 0 ? 99 : RESTRIDE_I32), RESTRIDE_BAD_INPUT);
  EXPECT_STREQ(restride_last_error(), "restride: on rank 0, a piece has the unknown dtype 99");
  EXPECT_EQ(ring, nullptr);
}

}  // namespace
}  // namespace restride::test
