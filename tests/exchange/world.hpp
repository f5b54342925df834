// Every rank draws all ranks' pieces, and works out by itself, one element at a time, what its own
// should hold.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <utility>
#include <vector>

#include <restride/block.hpp>
#include <restride/detail/piece.hpp>

#include "support/layout.hpp"

namespace restride::test {

using Bytes = std::vector<std::byte>;

struct Placed {
  int rank;
  int field;
  Extents first;
  Layout layout;
  std::size_t store;  ///< The allocation that it lies in.
};

class World {
 public:
  World(Random& random, Extents period, Owner owner = Owner::sole)
      : random_(random), period_(std::move(period)), owner_(owner) {}

  std::vector<Placed> to;
  std::vector<Placed> from;
  int field = 0;  ///< Of the pieces that are made next.

  /// A piece in an allocation of its own, filled with small whole numbers, whose sums are exact in
  /// any order.
  Placed make(int rank, const Extents& first, const Layout& layout);
  /// On any rank, in any layout.
  Placed make(const Block& block, Dtype dtype);
  /// In the allocation of another.
  Placed make_over(const Placed& other, const Extents& first, const Layout& layout);

  /// Sets the exchange up, and runs each direction in turn against the plain loops. In half of the
  /// worlds some allocations are parameters, and each run has others in their places.
  void check(std::initializer_list<Direction> directions);

 private:
  struct Store {
    int rank;
    Layout whole;  ///< Its pieces lie in this.
    Bytes bytes;
  };

  /// An element of a piece.
  struct Place {
    const Placed* piece;
    std::int64_t offset;
  };

  Placed fill(std::size_t store, const Extents& first, const Layout& layout);
  template <class Visit>
  void for_each_index(const Placed& piece, const Visit& visit) const;
  std::byte* at(const Place& place);
  /// False, with nothing changed, if the direction has no result.
  bool expect(Direction direction);

  Random& random_;
  Extents period_;
  Owner owner_;
  std::vector<Store> stores_;
};

}  // namespace restride::test
