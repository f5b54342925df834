#include "exchange/patches.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/text.hpp"

namespace restride::detail::exchange {
namespace {

std::int64_t floor_div(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

/// The numbers of periods by which the second range can be moved onto a part of the first.
struct Shifts {
  Shifts(std::int64_t first, std::int64_t extent, std::int64_t other_first,
         std::int64_t other_extent, std::int64_t period) {
    const std::int64_t least = first - (other_first + other_extent - 1);
    const std::int64_t most = first + extent - 1 - other_first;
    low = period > 0 ? -floor_div(-least, period) : least <= 0 && most >= 0 ? 0 : 1;
    high = period > 0 ? floor_div(most, period) : 0;
  }

  std::int64_t low;
  std::int64_t high;
};

/// One rank's pieces of one side, in nested bounds. A search visits few of those that it misses.
class Tree {
 public:
  Tree(const Directory& directory, Side side, int rank) : period_(directory.period()) {
    directory.for_each(side, rank, [&](const Listed& piece) { pieces_.push_back(piece); });
    if (!pieces_.empty()) build(0, pieces_.size());
  }

  template <class Visit>
  void search(const Listed& other, const Visit& visit) const {
    for (std::size_t at = 0; at < nodes_.size();) {
      const Node& node = nodes_[at];
      bool meets = true;
      for (std::size_t k = 0; meets && k < period_.size(); ++k) {
        const Shifts shifts(node.first[k], node.end[k] - node.first[k], other.first[k],
                            other.extents[k], period_[k]);
        meets = shifts.low <= shifts.high;
      }
      if (meets && node.count == 1) visit(pieces_[node.piece]);
      at += meets ? 1 : 2 * node.count - 1;
    }
  }

 private:
  /// Its two halves follow it.
  struct Node {
    std::size_t piece;
    std::size_t count;
    Words first;
    Words end;
  };

  void build(std::size_t from, std::size_t count) {
    const auto pieces = std::span(pieces_).subspan(from, count);
    Node node{from, count, {}, {}};
    std::size_t widest = 0;
    std::int64_t most = 0;
    for (std::size_t k = 0; k < period_.size(); ++k) {
      std::int64_t first = pieces[0].first[k];
      std::int64_t last = first;
      std::int64_t end = first;
      for (const Listed& piece : pieces) {
        first = std::min(first, piece.first[k]);
        last = std::max(last, piece.first[k]);
        end = std::max(end, piece.first[k] + piece.extents[k]);
      }
      node.first.push_back(first);
      node.end.push_back(end);
      if (last - first > most) std::tie(widest, most) = std::pair(k, last - first);
    }
    nodes_.push_back(std::move(node));
    if (count == 1) return;
    if (most > 0) {
      std::nth_element(
          pieces.begin(), pieces.begin() + count / 2, pieces.end(),
          [&](const Listed& a, const Listed& b) { return a.first[widest] < b.first[widest]; });
    }
    build(from, count / 2);
    build(from + count / 2, count - count / 2);
  }

  Indices period_;
  std::vector<Listed> pieces_;
  std::vector<Node> nodes_;
};

/// Refuses an element that two pieces have, or that one has twice because it is longer than a
/// period.
void check_owners(const Directory& directory, const Tree& mine) {
  const Indices period = directory.period();
  directory.for_each(from_side, [&](const Listed& theirs) {
    mine.search(theirs, [&](const Listed& own) {
      if (own.rank == theirs.rank && own.number == theirs.number) {
        for (std::size_t k = 0; k < period.size(); ++k) {
          if (period[k] == 0 || own.extents[k] <= period[k]) continue;
          fail("piece ", own.number, " of from has extents ", List{own.extents},
               ", so with the period ", List{period}, " it has some elements twice");
        }
        return;
      }
      Words index(period.size());
      for (std::size_t k = 0; k < period.size(); ++k) {
        const Shifts shifts(own.first[k], own.extents[k], theirs.first[k], theirs.extents[k],
                            period[k]);
        index[k] = std::max(own.first[k], theirs.first[k] + shifts.low * period[k]);
      }
      fail("element ", List{index}, " has two owners: piece ", own.number, " of from on rank ",
           own.rank, " and piece ", theirs.number, " on rank ", theirs.rank);
    });
  });
}

/// One for each periodic image of `from` that meets `to`.
void add_patches(const Listed& to, const Listed& from, Indices period, std::vector<Patch>& found) {
  const std::size_t axes = period.size();
  const auto shifts = [&](std::size_t k) {
    return Shifts(to.first[k], to.extents[k], from.first[k], from.extents[k], period[k]);
  };
  double images = 1;
  for (std::size_t k = 0; k < axes; ++k)
    images *= static_cast<double>(shifts(k).high - shifts(k).low + 1);
  if (static_cast<double>(found.size()) + images > max_boxes) {
    fail("the pieces meet in more than ", max_boxes, " boxes, which is the limit for one rank");
  }
  for (std::int64_t image = 0; image < static_cast<std::int64_t>(images); ++image) {
    Words numbers(3 * axes);
    std::int64_t digits = image;
    for (std::size_t k = 0; k < axes; ++k) {
      const auto [low, high] = shifts(k);
      const std::int64_t moved = from.first[k] + (low + digits % (high - low + 1)) * period[k];
      digits /= high - low + 1;
      const std::int64_t first = std::max(to.first[k], moved);
      numbers[k] = std::min(to.first[k] + to.extents[k], moved + from.extents[k]) - first;
      numbers[axes + k] = first - to.first[k];
      numbers[2 * axes + k] = first - moved;
    }
    found.push_back({{to.rank, from.rank}, {to.number, from.number}, std::move(numbers)});
  }
}

}  // namespace

std::vector<Patch> find_patches(const Directory& directory, int rank) {
  const Tree wanted(directory, to_side, rank);
  const Tree owned(directory, from_side, rank);
  check_owners(directory, owned);
  std::vector<Patch> found;
  directory.for_each(from_side, [&](const Listed& from) {
    wanted.search(from,
                  [&](const Listed& to) { add_patches(to, from, directory.period(), found); });
  });
  directory.for_each(to_side, [&](const Listed& to) {
    if (to.rank == rank) return;
    owned.search(to, [&](const Listed& from) { add_patches(to, from, directory.period(), found); });
  });
  std::stable_sort(found.begin(), found.end(), [](const Patch& a, const Patch& b) {
    return std::tie(a.ranks, a.pieces) < std::tie(b.ranks, b.pieces);
  });
  return found;
}

}  // namespace restride::detail::exchange
