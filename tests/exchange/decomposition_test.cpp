// Random ways to share out arrays.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include <restride/block.hpp>

#include "exchange/ranks.hpp"
#include "exchange/world.hpp"
#include "support/allocation.hpp"
#include "support/cases.hpp"

namespace restride::test {
namespace {

/// Blocks that cover the array, of which some may be empty.
std::vector<Block> random_blocks(Random& random, const Extents& extents) {
  std::vector<Block> blocks{{Extents(extents.size()), extents}};
  for (int cuts = extents.empty() ? 0 : random.below(3 * rank_count()); cuts > 0; --cuts) {
    Block& block = blocks[random.below(blocks.size())];
    const int axis = random.below(extents.size());
    Block other = block;
    block.extents[axis] = random.between(0, block.extents[axis]);
    other.first[axis] += block.extents[axis];
    other.extents[axis] -= block.extents[axis];
    blocks.push_back(other);
  }
  return blocks;
}

Extents random_period(Random& random, Extents extents) {
  for (std::int64_t& extent : extents)
    extent = random.pick({std::int64_t{0}, extent, extent, extent + 1});
  return extents;
}

/// It lies in or around the array, and is up to a little over `times` as long.
Block random_box(Random& random, const Extents& extents, int times) {
  Block block;
  for (const std::int64_t extent : extents) {
    block.first.push_back(random.between(-(times + 1) * extent / 2, extent));
    block.extents.push_back(random.between(1, times * extent + 2));
  }
  return block;
}

/// A rank has the block, as the interior of a piece that it wants.
void add_with_ghosts(World& world, Block block, Dtype dtype, std::int64_t ghosts) {
  for (std::int64_t& first : block.first) first -= ghosts;
  for (std::int64_t& extent : block.extents) extent += 2 * ghosts;
  Placed piece = world.make(block, dtype);
  world.to.push_back(piece);
  for (int k = 0; k < piece.layout.rank(); ++k) {
    piece.first[k] += ghosts;
    piece.layout = piece.layout.slice(k, ghosts, block.extents[k] - ghosts);
  }
  world.from.push_back(piece);
}

TEST(Exchange, AnyTwoDecompositionsInAnyLayoutsAndTypes) {
  Random random(150);
  for (int i = 0; i < cases(60); ++i) {
    const Extents extents = random_extents(random, random.pick({0, 1, 2, 2, 3, 3, 4, 5}),
                                           random.pick({30, 1000, 12'000}));
    const std::array types{Dtype::u8, Dtype::i32, Dtype::f16, Dtype::f32, Dtype::f64};
    const bool complex = random.one_in(6);
    const Dtype from = complex ? Dtype::c128 : random.pick(types);
    const Dtype to = random.one_in(2) ? from : complex ? Dtype::c64 : random.pick(types);
    World world(random, Extents(extents.size()));
    for (const Block& block : random_blocks(random, extents)) {
      if (!random.one_in(10)) world.from.push_back(world.make(block, from));
    }
    for (const Block& block : random_blocks(random, extents))
      world.to.push_back(world.make(block, to));
    world.check({Direction::forward, Direction::fold, Direction::backward, Direction::forward});
  }
}

TEST(Exchange, WantedPiecesMayOverlapAndWrapSeveralTimes) {
  Random random(151);
  for (int i = 0; i < cases(60); ++i) {
    const Extents extents =
        random_extents(random, static_cast<int>(random.between(1, 3)), random.pick({8, 300}));
    World world(random, random_period(random, extents));
    for (const Block& block : random_blocks(random, extents))
      world.from.push_back(world.make(block, Dtype::f64));
    const Dtype to = random.pick({Dtype::f64, Dtype::f32});
    for (int count = random.below(2 * rank_count() + 1); count > 0; --count)
      world.to.push_back(world.make(random_box(random, extents, 3), to));
    world.check({Direction::fold_min, Direction::fold, Direction::fold_max, Direction::backward,
                 Direction::forward});
  }
}

TEST(Exchange, HalosAreFilledAndFoldedAroundInteriorsThatStayInPlace) {
  Random random(152);
  for (int i = 0; i < cases(60); ++i) {
    const Extents extents =
        random_extents(random, static_cast<int>(random.between(1, 3)), random.pick({50, 4000}));
    const std::int64_t ghosts = random.between(1, 3);
    const Dtype dtype = random.pick({Dtype::f32, Dtype::f64, Dtype::c128, Dtype::i32});
    World world(random, random_period(random, extents));
    for (const Block& block : random_blocks(random, extents))
      add_with_ghosts(world, block, dtype, ghosts);
    world.check({Direction::fold_min, Direction::forward, Direction::fold, Direction::forward});
  }
}

TEST(Exchange, FieldsHaveTheirOwnTypesAxesAndOwners) {
  Random random(156);
  for (int i = 0; i < cases(30); ++i) {
    const Extents all = random_extents(random, 3, random.pick({50, 1500}));
    World world(random, random_period(random, all));
    for (const int field : {7, 0, 1'000'000, 2}) {
      const Extents extents(all.begin(), all.end() - (field == 7 ? 0 : random.below(3)));
      const std::array types{Dtype::u8, Dtype::i32, Dtype::f32, Dtype::f64};
      const Dtype dtype = random.pick(types);
      const bool halo = random.one_in(2);
      world.field = field;
      for (const Block& block : random_blocks(random, extents)) {
        halo ? add_with_ghosts(world, block, dtype, 1)
             : world.from.push_back(world.make(block, dtype));
      }
      if (halo) continue;
      const Dtype to = random.pick(types);
      for (const Block& block : random_blocks(random, extents))
        world.to.push_back(world.make(block, to));
    }
    world.check({Direction::fold_max, Direction::fold, Direction::fold_min, Direction::forward});
  }
}

TEST(Exchange, FacesThatTwoBlocksHoldBelongToTheFirst) {
  Random random(157);
  for (int i = 0; i < cases(40); ++i) {
    const Extents extents =
        random_extents(random, static_cast<int>(random.between(1, 3)), random.pick({20, 600}));
    World world(random, random_period(random, extents), Owner::first);
    const std::vector<Block> cells = random_blocks(random, extents);
    for (world.field = 0; world.field < 2; ++world.field) {
      Extents more(extents.size());
      for (std::int64_t& one : more) one = random.below(2);
      const std::int64_t ghosts = random.below(3);
      for (Block block : cells) {
        for (std::size_t k = 0; k < more.size(); ++k) block.extents[k] += more[k];
        add_with_ghosts(world, block, Dtype::f32, ghosts);
      }
    }
    world.check({Direction::fold, Direction::forward, Direction::fold_max, Direction::backward});
  }
}

TEST(Exchange, OwnedPiecesMayOverlapAndWrapIfTheFirstOwns) {
  Random random(158);
  for (int i = 0; i < cases(60); ++i) {
    const Extents extents =
        random_extents(random, static_cast<int>(random.between(0, 3)), random.pick({8, 100}));
    World world(random, random_period(random, extents), Owner::first);
    for (int count = random.below(3 * rank_count() + 2); count > 0; --count)
      world.from.push_back(world.make(random_box(random, extents, 1), Dtype::i32));
    for (int count = random.below(2 * rank_count() + 1); count > 0; --count)
      world.to.push_back(world.make(random_box(random, extents, 2), Dtype::i32));
    world.check({Direction::fold, Direction::backward, Direction::forward});
  }
}

TEST(Exchange, BothSidesMayLieInOneBuffer) {
  Random random(159);
  for (int i = 0; i < cases(60); ++i) {
    const Extents extents =
        random_extents(random, static_cast<int>(random.between(1, 3)), random.pick({30, 8000}));
    // Any bits are a number of these types.
    const std::array types{Dtype::i16, Dtype::i32, Dtype::i64};
    const Dtype from = random.pick(types);
    const Dtype to = random.one_in(2) ? from : random.pick(types);
    // At an odd distance no wanted element is its owner itself, which a fold would leave out.
    const std::int64_t distance = random.pick({0, 0, 1, 64, 65});
    World world(random, Extents(extents.size()));
    for (const bool wanted : {true, false}) {
      Extents grid(extents.size(), 1);
      grid[random.below(grid.size())] = rank_count();
      for (int rank = 0; rank < rank_count(); ++rank) {
        const Block block = block_of(extents, grid, rank);
        Layout layout = dense(wanted ? to : from, block.extents,
                              random_order(random, static_cast<int>(extents.size())));
        layout.start = wanted ? 0 : distance;
        wanted ? world.to.push_back(world.make(rank, block.first, layout))
               : world.from.push_back(world.make_over(world.to[rank], block.first, layout));
      }
    }
    world.check({Direction::forward, Direction::backward,
                 distance % 2 == 1 ? Direction::fold : Direction::forward});
  }
}

TEST(Exchange, PencilsTurnInOneBuffer) {
  Random random(160);
  const std::int64_t rows = rank_count() % 2 == 0 ? 2 : 1;
  World world(random, {0, 0, 0});
  for (int rank = 0; rank < rank_count(); ++rank) {
    const Block x = block_of({8, 8, 6}, {1, rows, rank_count() / rows}, rank);
    const Block y = block_of({8, 8, 6}, {rows, 1, rank_count() / rows}, rank);
    world.from.push_back(world.make(rank, x.first, dense(Dtype::f64, x.extents, {2, 1, 0})));
    world.to.push_back(
        world.make_over(world.from.back(), y.first, dense(Dtype::f64, y.extents, {2, 0, 1})));
  }
  world.check({Direction::forward, Direction::backward});
}

TEST(Exchange, BoxesOfLongRowsInEitherDirectionOfEachAxis) {
  Random random(155);
  for (int i = 0; i < cases(20); ++i) {
    World world(random, {0, 0, 0});
    for (int rank = 0; rank < rank_count(); ++rank) {
      for (const bool wanted : {true, false}) {
        const Block block =
            block_of({9, 7, 70}, {wanted ? 1 : rank_count(), wanted ? rank_count() : 1, 1}, rank);
        const Layout rows =
            dense(Dtype::f64, block.extents, random.one_in(2) ? Order{0, 1, 2} : Order{1, 0, 2});
        (wanted ? world.to : world.from)
            .push_back(world.make(rank, block.first, randomly_flipped(random, rows)));
      }
    }
    world.check({Direction::forward, Direction::fold, Direction::backward});
  }
}

TEST(Exchange, LargeBoxesOfSeveralFieldsTravelFromWhereTheyLie) {
  Random random(161);
  for (int i = 0; i < cases(6); ++i) {
    World world(random, {0, 0});
    // Rows of odd lengths leave gaps between the boxes, and a side in columns is packed.
    const Extents extents{random.between(9, 11), random.between(600, 603)};
    for (const bool wanted : {true, false}) {
      const bool rows = !random.one_in(3);
      for (const Dtype dtype : {Dtype::f64, Dtype::i32, Dtype::c128}) {
        world.field = static_cast<int>(dtype);
        const Layout layout =
            rows ? right(dtype, {extents[0], extents[1] + random.below(2)}) : left(dtype, extents);
        (wanted ? world.to : world.from)
            .push_back(world.make(wanted ? rank_count() - 1 : 0, {0, 0}, layout));
      }
    }
    world.check({Direction::forward, Direction::fold, Direction::forward, Direction::backward});
  }
}

TEST(Exchange, AScaledSourceIsRoundedOnce) {
  Random random(153);
  World world(random, {0, 0});
  for (const Block& block : random_blocks(random, {40, 30})) {
    world.from.push_back(world.make(block, Dtype::f32));
    world.from.back().layout.factor = 0.1;
  }
  for (const Block& block : random_blocks(random, {40, 30}))
    world.to.push_back(world.make(block, Dtype::f64));
  world.check({Direction::forward});
}

TEST(Exchange, TheNarrowerTypeTravelsAndAContiguousSideIsNotPacked) {
  if (rank_count() != 2 || default_memory() != Memory::host) return;
  const std::int64_t rank = my_rank();
  std::vector<double> wide(48);
  std::vector<float> narrow(48);
  const auto piece = [](auto& data, const Layout& layout, std::int64_t row) {
    return Pieces{{layout.at(reinterpret_cast<std::byte*>(data.data()), Memory::host), {row, 0}}};
  };
  const auto plan = [](const Pieces& to, const Pieces& from) {
    return to_string(make_exchange(to, from));
  };
  const Pieces doubles = piece(wide, right(Dtype::f64, {8, 6}), 8 * rank);
  const Pieces floats = piece(narrow, left(Dtype::f32, {8, 6}), 8 - 8 * rank);
  EXPECT_TRUE(plan(floats, doubles)
                  .starts_with("sends 1 messages of 192 bytes in all, 0 in place; receives 1 "
                               "messages of 192 bytes in all, 1 in place"));
  EXPECT_TRUE(plan(doubles, floats)
                  .starts_with("sends 1 messages of 192 bytes in all, 1 in place; receives 1 "
                               "messages of 192 bytes in all, 0 in place"));
  EXPECT_TRUE(plan(piece(wide, left(Dtype::f32, {8, 6}), 8 * rank), floats)
                  .starts_with("sends 1 messages of 192 bytes in all, 1 in place; receives 1 "
                               "messages of 192 bytes in all, 1 in place"));
}

TEST(Exchange, FieldsShareOneMessageForEachPeer) {
  if (rank_count() == 1) return;
  for (const std::int64_t count : {4, 8192}) {
    const Allocation memory(default_memory(), 32 * count);
    const auto pieces = [&](std::int64_t place, std::int64_t block) {
      const auto at = [&](Dtype dtype, std::int64_t start) {
        return right(dtype, {count}).shifted(start * count).at(memory.data(), default_memory());
      };
      return Pieces{{at(Dtype::i32, place), {block * count}, 0},
                    {at(Dtype::f64, place + 2), {block * count}, 1}};
    };
    const std::string plan = to_string(
        make_exchange(pieces(0, my_rank() + 1), pieces(1, my_rank()), {{count * rank_count()}}));
    const bool in_place = count > 4 && default_memory() == Memory::host;
    EXPECT_TRUE(plan.starts_with("sends 1 messages of " + std::to_string(12 * count) +
                                 " bytes in all, " + (in_place ? "1" : "0") + " in place"))
        << plan;
  }
}

TEST(Large, AMessagePast2To31BytesArrivesWhole) {
  const std::int64_t count = (std::int64_t{1} << 31) + 12'345;
  int room = available_bytes(default_memory()) > 5 * static_cast<std::uint64_t>(count) ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &room, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (room == 0) GTEST_SKIP() << "needs 10 GiB of free memory";
  const Allocation memory(default_memory(), count);
  const Pieces piece{{right(Dtype::u8, {count}).at(memory.data(), default_memory()), {0}}};
  // Its length is prime to every power of two.
  Bytes stretch((1 << 24) - 3);
  Random random(154);
  for (std::byte& byte : stretch) byte = static_cast<std::byte>(random.bits());
  const auto for_each_stretch = [&](const auto& visit) {
    for (std::int64_t at = 0; at < count; at += std::ssize(stretch))
      visit(at, std::min(std::ssize(stretch), count - at));
  };
  if (my_rank() == 0)
    for_each_stretch([&](auto at, auto size) { memory.write(at, std::span(stretch).first(size)); });
  make_exchange(my_rank() == 1 ? piece : Pieces(), my_rank() == 0 ? piece : Pieces()).run();
  if (my_rank() != 1) return;
  Bytes got(stretch.size());
  for_each_stretch([&](auto at, auto size) {
    memory.read(at, std::span(got).first(size));
    EXPECT_EQ(std::memcmp(got.data(), stretch.data(), size), 0) << "from byte " << at;
  });
}

}  // namespace
}  // namespace restride::test
