#include "exchange/tree.hpp"

#include <algorithm>
#include <tuple>

namespace restride::detail::exchange {
namespace {

std::int64_t floor_div(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

}  // namespace

Images::Images(const Box& box, const Box& other, Indices period, std::size_t axis) {
  const std::int64_t least = box.first[axis] - (other.first[axis] + other.extents[axis] - 1);
  const std::int64_t most = box.first[axis] + box.extents[axis] - 1 - other.first[axis];
  low = period[axis] > 0 ? -floor_div(-least, period[axis]) : least <= 0 && most >= 0 ? 0 : 1;
  high = period[axis] > 0 ? floor_div(most, period[axis]) : 0;
}

Tree::Tree(std::vector<Listed> pieces, Indices period)
    : period_(period), pieces_(std::move(pieces)) {
  std::stable_sort(pieces_.begin(), pieces_.end(),
                   [](const Listed& a, const Listed& b) { return a.field < b.field; });
  for (std::size_t from = 0, end = 0; from < pieces_.size(); from = end) {
    while (end < pieces_.size() && pieces_[end].field == pieces_[from].field) ++end;
    roots_[pieces_[from].field] = nodes_.size();
    build(from, end - from);
  }
}

const Listed* Tree::first(int field, const Box& box, Turn before) const {
  const Listed* found = nullptr;
  search(field, box, before, [&](const Listed& piece) {
    found = &piece;
    before = {piece.rank, piece.number};
  });
  return found;
}

bool Tree::meet(const Box& a, const Box& b) const {
  for (std::size_t k = 0; k < a.first.size(); ++k) {
    const Images images(a, b, period_, k);
    if (images.low > images.high) return false;
  }
  return true;
}

void Tree::build(std::size_t from, std::size_t count) {
  const auto pieces = std::span(pieces_).subspan(from, count);
  Node node{from, count, last_turn, {}, {}};
  for (const Listed& piece : pieces)
    node.earliest = std::min(node.earliest, Turn(piece.rank, piece.number));
  std::size_t widest = 0;
  std::int64_t most = 0;
  for (std::size_t k = 0; k < pieces[0].first.size(); ++k) {
    std::int64_t first = pieces[0].first[k];
    std::int64_t last = first;
    std::int64_t end = first;
    for (const Listed& piece : pieces) {
      first = std::min(first, piece.first[k]);
      last = std::max(last, piece.first[k]);
      end = std::max(end, piece.first[k] + piece.extents[k]);
    }
    node.first.push_back(first);
    node.extents.push_back(end - first);
    if (last - first > most) std::tie(widest, most) = std::pair(k, last - first);
  }
  nodes_.push_back(std::move(node));
  if (count == 1) return;
  // Pieces that start together stay in their turns, so that a search for the first ends early.
  std::nth_element(pieces.begin(), pieces.begin() + count / 2, pieces.end(),
                   [&](const Listed& a, const Listed& b) {
                     return std::tuple(most > 0 ? a.first[widest] : 0, a.rank, a.number) <
                            std::tuple(most > 0 ? b.first[widest] : 0, b.rank, b.number);
                   });
  build(from, count / 2);
  build(from + count / 2, count - count / 2);
}

}  // namespace restride::detail::exchange
