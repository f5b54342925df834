// Finds the pieces that meet a box, in any periodic image.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <utility>
#include <vector>

#include "exchange/directory.hpp"

namespace restride::detail::exchange {

/// The numbers of periods by which `other` can be moved along an axis onto a part of `box`.
struct Images {
  Images(const Box& box, const Box& other, Indices period, std::size_t axis);

  std::int64_t low;
  std::int64_t high;
};

/// Pieces of one side, in nested bounds for each field. A search visits few of those that it
/// misses.
class Tree {
 public:
  /// A piece's rank and number.
  using Turn = std::pair<int, int>;
  static constexpr Turn last_turn{std::numeric_limits<int>::max(), 0};

  Tree(std::vector<Listed> pieces, Indices period);

  /// Visits those of its field that meet it.
  template <class Visit>
  void search(const Listed& other, const Visit& visit) const {
    search(other.field, other, last_turn, visit);
  }

  /// Of those that meet the box before that turn, the first. Null if there is none.
  [[nodiscard]] const Listed* first(int field, const Box& box, Turn before = last_turn) const;

 private:
  /// Its two halves follow it.
  struct Node {
    std::size_t piece;
    std::size_t count;
    Turn earliest;
    Words first;
    Words extents;
  };

  /// `visit` may lower `before`.
  template <class Visit>
  void search(int field, const Box& other, const Turn& before, const Visit& visit) const {
    const auto root = roots_.find(field);
    if (root == roots_.end()) return;
    const std::size_t end = root->second + 2 * nodes_[root->second].count - 1;
    for (std::size_t at = root->second; at < end;) {
      const Node& node = nodes_[at];
      const bool enters = node.earliest < before && meet({node.first, node.extents}, other);
      if (enters && node.count == 1) visit(pieces_[node.piece]);
      at += enters ? 1 : 2 * node.count - 1;
    }
  }

  [[nodiscard]] bool meet(const Box& a, const Box& b) const;
  void build(std::size_t from, std::size_t count);

  Indices period_;
  std::vector<Listed> pieces_;
  std::vector<Node> nodes_;
  std::map<int, std::size_t> roots_;  ///< For each field.
};

}  // namespace restride::detail::exchange
