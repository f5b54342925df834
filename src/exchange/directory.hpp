// Every rank's pieces, as each rank comes to know them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <restride/detail/piece.hpp>

namespace restride::detail::exchange {

using Words = std::vector<std::int64_t>;
using Indices = std::span<const std::int64_t>;

enum Side { to_side, from_side };
inline constexpr std::array side_names{"to", "from"};

/// One rank's pieces, on each side.
using Pieces = std::array<std::vector<HeldPiece>, 2>;

/// Where a rank runs.
struct Site {
  bool on_device = false;
  bool messages_on_device = false;
  std::int64_t node = 0;  ///< A hash of its name. A collision costs only speed.
};

/// Checks what one rank can check by itself, and writes what the others need to know.
Words announce(const Pieces& pieces, const ExchangeOptions& options, const Site& site);

/// A piece of any rank.
struct Listed {
  int rank;
  int number;
  Indices first;
  Indices extents;
  Indices strides;     ///< In bytes.
  bool travels_as_is;  ///< MPI may be given its own memory.
};

struct ElementType {
  Dtype dtype = Dtype::opaque;
  std::int64_t size = 0;  ///< Zero if no rank has a piece on this side.

  bool operator==(const ElementType&) const = default;
};

class Directory {
 public:
  /// Takes what all ranks announced, end to end. Throws `Error` where they disagree.
  explicit Directory(Words all);

  [[nodiscard]] int axes() const { return axes_; }
  /// One for each axis.
  [[nodiscard]] Indices period() const { return period_; }
  [[nodiscard]] ElementType type(Side side) const { return types_[side]; }
  /// Whether any rank has a factor or a conjugate there.
  [[nodiscard]] bool scaled(Side side) const { return scaled_[side]; }

  /// Visits the pieces of a side that aren't empty, in the order of ranks and numbers.
  template <class Visit>
  void for_each(Side side, const Visit& visit) const {
    for (int rank = 0; rank < std::ssize(starts_); ++rank) for_each(side, rank, visit);
  }

  template <class Visit>
  void for_each(Side side, int rank, const Visit& visit) const {
    for (int number = 0; number < count(rank, side); ++number) {
      const Listed listed = piece(rank, side, number);
      if (std::find(listed.extents.begin(), listed.extents.end(), 0) == listed.extents.end())
        visit(listed);
    }
  }

  [[nodiscard]] Listed piece(int rank, Side side, int number) const;

  [[nodiscard]] bool share_a_node(int a, int b) const;

 private:
  [[nodiscard]] int count(int rank, Side side) const;

  Words all_;
  std::vector<std::size_t> starts_;  ///< Of each rank's words.
  int axes_ = 0;
  Words period_;
  std::array<ElementType, 2> types_{};
  std::array<bool, 2> scaled_{};
};

}  // namespace restride::detail::exchange
