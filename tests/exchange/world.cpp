#include "exchange/world.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include <restride/error.hpp>

#include "exchange/ranks.hpp"
#include "support/allocation.hpp"
#include "support/cases.hpp"
#include "support/reference.hpp"

namespace restride::test {
namespace {

using detail::Verb;

void compute(Verb verb, const Layout& to, std::byte* dst, std::vector<const Layout*> inputs,
             std::vector<const std::byte*> elements) {
  Reference(verb, to.element.dtype, inputs).compute(dst, elements);
}

/// A store's bytes, a little way into memory that the exchange can reach.
class Copy {
 public:
  Copy(const Bytes& bytes, std::size_t offset)
      : memory_(default_memory(), offset + bytes.size()), offset_(offset) {
    memory_.write(offset, bytes);
  }

  [[nodiscard]] Array as(const Layout& layout) const {
    return layout.at(memory_.data() + offset_, default_memory());
  }

  [[nodiscard]] Bytes read() const {
    Bytes bytes(memory_.size() - offset_);
    memory_.read(offset_, bytes);
    return bytes;
  }

 private:
  Allocation memory_;
  std::size_t offset_;
};

}  // namespace

Placed World::make(int rank, const Extents& first, const Layout& layout) {
  stores_.push_back({rank, layout, {}});
  return fill(stores_.size() - 1, first, layout);
}

Placed World::make(const Block& block, Dtype dtype) {
  const Order order = random_order(random_, static_cast<int>(block.extents.size()));
  const bool empty = std::count(block.extents.begin(), block.extents.end(), 0) > 0;
  const Layout layout =
      empty || random_.one_in(2)
          ? dense(dtype, block.extents, order)
          : randomly_flipped(random_, random_destination(random_, dtype, block.extents, order));
  return make(random_.below(rank_count()), block.first, layout);
}

Placed World::make_over(const Placed& other, const Extents& first, const Layout& layout) {
  Placed piece = fill(other.store, first, layout);
  stores_[piece.store].whole = right(Dtype::u8, {std::ssize(stores_[piece.store].bytes)});
  return piece;
}

Placed World::fill(std::size_t store, const Extents& first, const Layout& layout) {
  Bytes& bytes = stores_[store].bytes;
  bytes.resize(std::max(std::ssize(bytes), layout.end() + 64), std::byte{0x55});
  const Layout small = right(Dtype::u8, {});
  for_each_element(std::array{&layout}, [&](auto at) {
    const auto value = static_cast<std::byte>(random_.below(4));
    compute(Verb::add, layout, &bytes[at[0]], {&small}, {&value});
  });
  return {stores_[store].rank, field, first, layout, store};
}

void World::check(std::initializer_list<Direction> directions) {
  std::map<std::size_t, std::unique_ptr<Copy>> copies;
  std::vector<std::size_t> moving;
  ExchangeOptions options{.period = period_, .owner = owner_};
  const bool has_parameters = random_.one_in(2);
  for (std::size_t k = 0; k < stores_.size(); ++k) {
    const bool moves = has_parameters && !random_.one_in(4);
    if (stores_[k].rank != my_rank()) continue;
    copies[k] = std::make_unique<Copy>(stores_[k].bytes, 0);
    if (!moves || moving.size() == max_parameters) continue;
    moving.push_back(k);
    options.parameters.emplace_back(copies[k]->as(stores_[k].whole));
  }
  const auto mine = [&](const std::vector<Placed>& all) {
    Pieces pieces;
    for (const Placed& piece : all) {
      if (piece.rank == my_rank())
        pieces.push_back({copies[piece.store]->as(piece.layout), piece.first, piece.field});
    }
    return pieces;
  };
  // In most worlds, slices are so small that these boxes move in rounds.
  const SmallSlices slices(random_.pick({0, 64, 512, 4096}));
  auto exchange = make_exchange(mine(to), mine(from), options);
  for (const Direction direction : directions) {
    const std::size_t offset = random_.pick({0, 256, 16, 3});
    // A bit for each rank.
    const std::uint64_t two_steps =
        random_.pick({std::uint64_t{0}, random_.bits(), ~std::uint64_t{0}});
    const bool in_two_steps = (two_steps >> (my_rank() % 64) & 1U) != 0;
    std::vector<Array> arguments;
    for (const std::size_t k : moving) {
      copies[k] = std::make_unique<Copy>(stores_[k].bytes, offset * (k % 3));
      arguments.push_back(copies[k]->as(stores_[k].whole));
    }
    if (expect(direction)) {
      run_with(exchange, direction, arguments, in_two_steps);
    } else {
      EXPECT_THROW(run_with(exchange, direction, arguments), Error);
    }
    for (const auto& [k, copy] : copies) {
      EXPECT_TRUE(copy->read() == stores_[k].bytes)
          << "store " << k << ", direction " << static_cast<int>(direction) << ": " << exchange;
    }
  }
}

/// The field follows the index.
template <class Visit>
void World::for_each_index(const Placed& piece, const Visit& visit) const {
  std::int64_t number = 0;
  for_each_element(std::array{&piece.layout}, [&](auto at) {
    Extents index = piece.first;
    std::int64_t digits = number++;
    for (std::size_t k = index.size(); k-- > 0; digits /= piece.layout.extents[k]) {
      index[k] += digits % piece.layout.extents[k];
      if (period_[k] > 0) index[k] = (index[k] % period_[k] + period_[k]) % period_[k];
    }
    index.push_back(piece.field);
    visit(index, Place{&piece, at[0]});
  });
}

std::byte* World::at(const Place& place) {
  return &stores_[place.piece->store].bytes[place.offset];
}

bool World::expect(Direction direction) {
  std::map<Extents, Place> owned;
  for (int rank = 0; rank < rank_count(); ++rank) {
    for (const Placed& piece : from) {
      if (piece.rank == rank)
        for_each_index(piece,
                       [&](const Extents& index, Place place) { owned.emplace(index, place); });
    }
  }
  std::vector<std::pair<Place, Place>> moves;
  std::set<std::byte*> wanted_owners;
  for (const Placed& piece : to) {
    for_each_index(piece, [&](const Extents& index, Place wanted) {
      const auto found = owned.find(index);
      if (found == owned.end()) return;
      const Place owner = found->second;
      if (at(owner) == at(wanted) &&
          owner.piece->layout.element.dtype == piece.layout.element.dtype)
        return;
      moves.emplace_back(direction == Direction::forward ? std::pair(wanted, owner)
                                                         : std::pair(owner, wanted));
      wanted_owners.insert(at(owner));
    });
  }
  if (direction == Direction::backward && wanted_owners.size() < moves.size()) return false;
  const std::vector<Store> before = stores_;
  for (const auto& [dst, src] : moves) {
    const Layout& layout = dst.piece->layout;
    const std::byte* const value = &before[src.piece->store].bytes[src.offset];
    if (direction == Direction::forward || direction == Direction::backward) {
      compute(Verb::add, layout, at(dst), {&src.piece->layout}, {value});
    } else {
      compute(direction == Direction::fold       ? Verb::add
              : direction == Direction::fold_min ? Verb::minimum
                                                 : Verb::maximum,
              layout, at(dst), {&layout, &src.piece->layout}, {at(dst), value});
    }
  }
  return true;
}

}  // namespace restride::test
