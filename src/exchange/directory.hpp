// Every rank's pieces, as each rank comes to know them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <restride/detail/piece.hpp>

namespace restride::detail::exchange {

using Words = std::vector<std::int64_t>;
using Indices = std::span<const std::int64_t>;

enum Side { to_side, from_side };
inline constexpr std::array side_names{"to", "from"};

/// One rank's pieces, on each side.
using Pieces = std::array<std::vector<HeldPiece>, 2>;

/// For errors: its number and side, and its label if it has one.
std::string name_of(const Pieces& pieces, Side side, int number);

/// Where a rank runs.
struct Site {
  bool on_device = false;
  bool messages_on_device = false;
  std::int64_t node = 0;         ///< A hash of its name. A collision costs only speed.
  std::int64_t slice_bytes = 0;  ///< 0 if it does not work in rounds.
};

/// Checks what one rank can check by itself, and writes what the others need to know.
Words announce(const Pieces& pieces, const ExchangeOptions& options, const Site& site);

/// Of global indices.
struct Box {
  Indices first;
  Indices extents;
};

/// A piece of any rank.
struct Listed : Box {
  int rank;
  int number;
  int field;
  Indices strides;     ///< In bytes.
  bool travels_as_is;  ///< MPI may be given its own memory.
};

struct ElementType {
  Dtype dtype = Dtype::opaque;
  std::int64_t size = 0;  ///< Zero if no rank has a piece on this side.

  bool operator==(const ElementType&) const = default;
};

/// What a field's pieces have in common, on each side.
struct Field {
  std::array<ElementType, 2> types{};
  std::array<bool, 2> scaled{};  ///< Whether any rank has a factor or a conjugate there.
};

class Directory {
 public:
  /// Takes what all ranks announced, end to end. Throws `Error` where they disagree.
  explicit Directory(Words all);

  /// One for each axis of the field that has most.
  [[nodiscard]] Indices period() const { return period_; }
  [[nodiscard]] Owner owner() const { return owner_; }
  [[nodiscard]] const std::map<int, Field>& fields() const { return fields_; }

  /// Visits the pieces of a side that aren't empty, in the order of ranks and numbers.
  template <class Visit>
  void for_each(Side side, const Visit& visit) const {
    for (const Rank& rank : ranks_) for_each(side, rank.number, visit);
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
  /// The lesser of theirs.
  [[nodiscard]] std::int64_t slice_bytes(const std::array<int, 2>& ranks) const;

  /// Forgets the pieces of all other ranks. The peers are in order.
  void keep_only(int rank, std::span<const int> peers);
  [[nodiscard]] std::size_t bytes() const;

 private:
  struct Rank {
    int number;
    std::size_t start;        ///< Of its words.
    std::size_t first_piece;  ///< In `pieces_`.
  };

  void index();
  [[nodiscard]] const Rank& find(int rank) const;
  [[nodiscard]] int count(int rank, Side side) const;
  [[nodiscard]] std::size_t start_of(int rank, Side side, int number) const;
  /// Returns the most axes that any has.
  int settle_fields();
  void settle_options(int axes);

  Words all_;
  std::vector<Rank> ranks_;
  std::vector<std::size_t> pieces_;  ///< Where the words of each start.
  Words period_;
  Owner owner_ = Owner::sole;
  std::map<int, Field> fields_;
};

}  // namespace restride::detail::exchange
