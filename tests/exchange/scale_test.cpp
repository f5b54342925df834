// One rank's share of setting up a large job: all that follows the gathering of the pieces.
#include <gtest/gtest.h>

#include <ctime>
#include <iostream>

#include <restride/block.hpp>

#include "exchange/route.hpp"
#include "support/layout.hpp"
#include "support/one_by_one.hpp"

namespace restride::test {
namespace {

namespace exchange = detail::exchange;

struct Cost {
  double seconds;
  std::size_t bytes;  ///< That were gathered.
  std::size_t messages;
};

template <class PiecesOf>
Cost simulate(std::int64_t ranks, const ExchangeOptions& options, const PiecesOf& pieces_of) {
  exchange::Words all;
  for (std::int64_t rank = 0; rank < ranks; ++rank) {
    const exchange::Words words = exchange::announce(pieces_of(rank), options, {.node = rank});
    all.insert(all.end(), words.begin(), words.end());
  }
  const auto rank = static_cast<int>(ranks / 3);
  const std::size_t bytes = all.size() * sizeof(std::int64_t);
  const OneByOne space;
  exchange::Room room;
  const std::clock_t start = std::clock();
  exchange::Directory directory(std::move(all));
  exchange::Share share{rank, pieces_of(rank)};
  share.patches = find_patches(directory, share.pieces, rank);
  directory.keep_only(rank, share.peers());
  EXPECT_LT(directory.bytes(), 1000 * (share.peers().size() + 1));
  const exchange::Moves moves(share, Direction::forward);
  const exchange::Route route = make_route(detail::Executor(space), directory, share, moves,
                                           moves.reads_what_it_writes(), {}, room);
  const Cost cost{static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC, bytes,
                  route.receives.size()};
  std::cout << ranks << " ranks: " << cost.seconds << " s, " << bytes << " bytes, " << cost.messages
            << " messages\n";
  return cost;
}

/// Planning touches no element.
detail::HeldPiece nowhere(const Layout& layout, const Extents& first, std::intptr_t place) {
  return {layout.at(reinterpret_cast<std::byte*>(place << 40), Memory::host), first};
}

Cost transpose(const Extents& extents, const Extents& from_grid, const Extents& to_grid) {
  return simulate(from_grid[0] * from_grid[1] * from_grid[2], {}, [&](std::int64_t rank) {
    const Block to = block_of(extents, to_grid, rank);
    const Block from = block_of(extents, from_grid, rank);
    return exchange::Pieces{{{nowhere(left(Dtype::c128, to.extents), to.first, 1)},
                             {nowhere(right(Dtype::c128, from.extents), from.first, 2)}}};
  });
}

Cost halo(const Extents& grid) {
  const Extents extents{16 * grid[0], 16 * grid[1], 16 * grid[2]};
  return simulate(grid[0] * grid[1] * grid[2], {.period = extents}, [&](std::int64_t rank) {
    const Extents first = block_of(extents, grid, rank).first;
    const Layout block = right(Dtype::f64, {20, 20, 20});
    return exchange::Pieces{
        {{nowhere(block, {first[0] - 2, first[1] - 2, first[2] - 2}, 1)},
         {nowhere(block.slice(0, 2, 18).slice(1, 2, 18).slice(2, 2, 18), first, 1)}}};
  });
}

void expect_linear(const Cost& tenth, const Cost& whole, std::size_t messages) {
  EXPECT_EQ(whole.messages, messages);
  EXPECT_EQ(whole.bytes, 10 * tenth.bytes);
  // Wide enough for a busy machine and a debug build, and far below what a square would take.
  EXPECT_LT(whole.seconds, 30 * tenth.seconds + 0.1);
}

TEST(Scale, AHaloOnAHundredThousandRanks) {
  expect_linear(halo({50, 50, 4}), halo({50, 50, 40}), 26);
}

TEST(Scale, AnArrayThatEveryRankHasComesFromTheFirst) {
  const auto copies = [](std::int64_t ranks) {
    return simulate(ranks, {.owner = Owner::first}, [](std::int64_t /*rank*/) {
      const Layout whole = right(Dtype::f64, {20, 20});
      return exchange::Pieces{{{nowhere(whole, {0, 0}, 1)}, {nowhere(whole, {0, 0}, 1)}}};
    });
  };
  expect_linear(copies(10'000), copies(100'000), 1);
}

TEST(Scale, APencilTransposeOnAHundredThousandRanks) {
  const Extents extents{8000, 8000, 8000};
  expect_linear(transpose(extents, {100, 100, 1}, {100, 1, 100}),
                transpose(extents, {250, 400, 1}, {250, 1, 400}), 399);
}

TEST(Scale, ASlabTransposeInWhichEveryRankIsAPeer) {
  const Extents extents{100'000, 100'000, 2};
  expect_linear(transpose(extents, {10'000, 1, 1}, {1, 10'000, 1}),
                transpose(extents, {100'000, 1, 1}, {1, 100'000, 1}), 99'999);
}

}  // namespace
}  // namespace restride::test
