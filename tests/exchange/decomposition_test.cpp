// Random ways to share out an array. Every rank draws all ranks' pieces, and works out by itself,
// one element at a time, what its own should hold.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <vector>

#include <restride/block.hpp>
#include <restride/error.hpp>

#include "exchange/ranks.hpp"
#include "support/allocation.hpp"
#include "support/cases.hpp"
#include "support/reference.hpp"

namespace restride::test {
namespace {

using Bytes = std::vector<std::byte>;

struct Placed {
  int rank;
  Extents first;
  Layout layout;
  std::size_t store;  ///< The allocation that it lies in.
};

/// An element of a piece.
struct Place {
  const Placed* piece;
  std::int64_t offset;
};

void convert(const Layout& to, std::byte* dst, std::vector<const Layout*> inputs,
             std::vector<const std::byte*> elements) {
  Reference(Verb::add, to.element.dtype, inputs).compute(dst, elements);
}

class World {
 public:
  World(Random& random, Extents period) : random_(random), period_(std::move(period)) {}

  std::vector<Placed> to;
  std::vector<Placed> from;

  /// A piece in an allocation of its own, filled with small whole numbers, whose sums are exact in
  /// any order.
  Placed make(int rank, const Extents& first, const Layout& layout) {
    Bytes& bytes = stores_.emplace_back(layout.end() + 64, std::byte{0x55});
    const Layout small = right(Dtype::u8, {});
    for_each_element(std::array{&layout}, [&](auto at) {
      const auto value = static_cast<std::byte>(random_.below(4));
      convert(layout, &bytes[at[0]], {&small}, {&value});
    });
    owners_.push_back(rank);
    return {rank, first, layout, stores_.size() - 1};
  }

  Placed make(const Block& block, Dtype dtype) {
    const Order order = random_order(random_, static_cast<int>(block.extents.size()));
    const bool empty = std::count(block.extents.begin(), block.extents.end(), 0) > 0;
    const Layout layout =
        empty || random_.one_in(2)
            ? dense(dtype, block.extents, order)
            : randomly_flipped(random_, random_destination(random_, dtype, block.extents, order));
    return make(random_.below(rank_count()), block.first, layout);
  }

  /// Sets the exchange up, and runs each direction in turn against the plain loops.
  void check(std::initializer_list<Direction> directions) {
    std::deque<Allocation> memory;
    for (std::size_t k = 0; k < stores_.size(); ++k) {
      const bool mine = owners_[k] == my_rank();
      memory.emplace_back(default_memory(), mine ? stores_[k].size() : 1);
      if (mine) memory.back().write(0, stores_[k]);
    }
    const auto mine = [&](const std::vector<Placed>& all) {
      Pieces pieces;
      for (const Placed& piece : all) {
        if (piece.rank != my_rank()) continue;
        pieces.push_back(
            {piece.layout.at(memory[piece.store].data(), default_memory()), piece.first});
      }
      return pieces;
    };
    auto exchange = make_exchange(mine(to), mine(from), {.period = period_});
    for (const Direction direction : directions) {
      if (!expect(direction)) {
        EXPECT_THROW(exchange.run(direction), Error);
      } else {
        exchange.run(direction);
      }
      for (std::size_t k = 0; k < stores_.size(); ++k) {
        if (owners_[k] != my_rank()) continue;
        Bytes bytes(stores_[k].size());
        memory[k].read(0, bytes);
        EXPECT_TRUE(bytes == stores_[k])
            << "store " << k << ", direction " << static_cast<int>(direction) << ": " << exchange;
      }
    }
  }

 private:
  template <class Visit>
  void for_each_index(const Placed& piece, const Visit& visit) const {
    std::int64_t number = 0;
    for_each_element(std::array{&piece.layout}, [&](auto at) {
      Extents index = piece.first;
      std::int64_t digits = number++;
      for (std::size_t k = index.size(); k-- > 0; digits /= piece.layout.extents[k]) {
        index[k] += digits % piece.layout.extents[k];
        if (period_[k] > 0) index[k] = (index[k] % period_[k] + period_[k]) % period_[k];
      }
      visit(index, Place{&piece, at[0]});
    });
  }

  std::byte* at(const Place& place) { return &stores_[place.piece->store][place.offset]; }

  /// False, with nothing changed, if the direction has no result.
  bool expect(Direction direction) {
    std::map<Extents, Place> owned;
    for (const Placed& piece : from)
      for_each_index(piece, [&](const Extents& index, Place place) { owned[index] = place; });
    std::vector<std::pair<Place, Place>> moves;
    std::map<std::byte*, int> wants;
    for (const Placed& piece : to) {
      for_each_index(piece, [&](const Extents& index, Place wanted) {
        const auto owner = owned.find(index);
        if (owner == owned.end() || at(owner->second) == at(wanted)) return;
        moves.emplace_back(direction == Direction::forward ? std::pair(wanted, owner->second)
                                                           : std::pair(owner->second, wanted));
        ++wants[at(owner->second)];
      });
    }
    if (direction == Direction::backward && wants.size() < moves.size()) return false;
    for (const auto& [dst, src] : moves) {
      const Layout& layout = dst.piece->layout;
      if (direction == Direction::fold) {
        convert(layout, at(dst), {&layout, &src.piece->layout}, {at(dst), at(src)});
      } else {
        convert(layout, at(dst), {&src.piece->layout}, {at(src)});
      }
    }
    return true;
  }

  Random& random_;
  Extents period_;
  std::vector<Bytes> stores_;
  std::vector<int> owners_;
};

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
    for (int count = random.below(2 * rank_count() + 1); count > 0; --count) {
      Block block;
      for (const std::int64_t extent : extents) {
        block.first.push_back(random.between(-2 * extent, extent));
        block.extents.push_back(random.between(1, 3 * extent));
      }
      world.to.push_back(world.make(block, to));
    }
    world.check({Direction::fold, Direction::backward, Direction::forward});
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
    for (Block block : random_blocks(random, extents)) {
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
    world.check({Direction::forward, Direction::fold, Direction::forward});
  }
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
