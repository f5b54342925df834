#include "exchange/patches.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/text.hpp"
#include "exchange/tree.hpp"

namespace restride::detail::exchange {
namespace {

/// A box that holds its numbers.
struct Cut {
  Words first;
  Words extents;

  [[nodiscard]] Box box() const { return {first, extents}; }

  void keep(std::size_t axis, std::int64_t from, std::int64_t to) {
    const std::int64_t end = std::min(first[axis] + extents[axis], to);
    first[axis] = std::max(first[axis], from);
    extents[axis] = end - first[axis];
  }
};

Tree tree_of(const Directory& directory, Side side, int rank) {
  std::vector<Listed> pieces;
  directory.for_each(side, rank, [&](const Listed& piece) { pieces.push_back(piece); });
  return {std::move(pieces), directory.period()};
}

/// Refuses an element that two pieces have, or that one has twice because it is longer than a
/// period.
void check_owners(const Directory& directory, const Pieces& pieces, const Tree& mine) {
  const Indices period = directory.period();
  constexpr auto remedy = "; Owner::first would choose one";
  directory.for_each(from_side, [&](const Listed& theirs) {
    mine.search(theirs, [&](const Listed& own) {
      const std::size_t axes = own.first.size();
      if (own.rank == theirs.rank && own.number == theirs.number) {
        for (std::size_t k = 0; k < axes; ++k) {
          if (period[k] == 0 || own.extents[k] <= period[k]) continue;
          fail(name_of(pieces, from_side, own.number), " has extents ", List{own.extents},
               ", so with the period ", List{period}, " it has some elements twice", remedy);
        }
        return;
      }
      Words index(axes);
      for (std::size_t k = 0; k < axes; ++k) {
        index[k] = std::max(own.first[k],
                            theirs.first[k] + Images(own, theirs, period, k).low * period[k]);
      }
      fail("element ", List{index}, " of field ", own.field,
           " has two owners: ", name_of(pieces, from_side, own.number), " and ",
           own.rank == theirs.rank ? name_of(pieces, from_side, theirs.number)
                                   : text("piece ", theirs.number),
           " on rank ", theirs.rank, remedy);
    });
  });
}

/// The pieces that may take an element of this rank's from another that has it too.
Tree rivals_of(const Directory& directory, const Tree& wanted, const Tree& owned) {
  std::vector<Listed> rivals;
  if (directory.owner() == Owner::first) {
    directory.for_each(from_side, [&](const Listed& piece) {
      if (wanted.first(piece.field, piece) != nullptr || owned.first(piece.field, piece) != nullptr)
        rivals.push_back(piece);
    });
  }
  return {std::move(rivals), directory.period()};
}

class Finder {
 public:
  Finder(Indices period, Tree rivals) : period_(period), rivals_(std::move(rivals)) {}

  /// Adds the patches of each periodic image of `from` that meets `to`.
  void add(const Listed& to, const Listed& from) {
    const std::size_t axes = to.first.size();
    double images = 1;
    for (std::size_t k = 0; k < axes; ++k) {
      const auto [low, high] = Images(to, from, period_, k);
      images *= static_cast<double>(high - low + 1);
    }
    check_room(images);
    Words moved(axes);
    for (std::int64_t image = 0; image < static_cast<std::int64_t>(images); ++image) {
      Cut both{{to.first.begin(), to.first.end()}, {to.extents.begin(), to.extents.end()}};
      std::int64_t digits = image;
      for (std::size_t k = 0; k < axes; ++k) {
        const auto [low, high] = Images(to, from, period_, k);
        moved[k] = from.first[k] + (low + digits % (high - low + 1)) * period_[k];
        digits /= high - low + 1;
        both.keep(k, moved[k], moved[k] + from.extents[k]);
      }
      cuts_.push_back(std::move(both));
      add_owned(to, from, moved);
    }
  }

  std::vector<Patch> sorted() && {
    std::stable_sort(found_.begin(), found_.end(), [](const Patch& a, const Patch& b) {
      return std::tie(a.ranks, a.pieces) < std::tie(b.ranks, b.pieces);
    });
    return std::move(found_);
  }

 private:
  void check_room(double more) const {
    if (static_cast<double>(found_.size()) + more > max_boxes)
      fail("the pieces meet in more than ", max_boxes, " boxes, which is the limit for one rank");
  }

  /// Adds the parts of `cuts_` that no piece before `from` has. The two ranks of a patch know other
  /// rivals, but both know all that meet it, and so cut it alike.
  void add_owned(const Listed& to, const Listed& from, Indices moved) {
    while (!cuts_.empty()) {
      Cut cut = std::move(cuts_.back());
      cuts_.pop_back();
      if (const Listed* rival = rivals_.first(from.field, cut.box(), {from.rank, from.number})) {
        cut_around(std::move(cut), *rival);
        continue;
      }
      check_room(1);
      Words numbers = std::move(cut.extents);
      for (const Indices origin : {to.first, moved}) {
        for (std::size_t k = 0; k < origin.size(); ++k) numbers.push_back(cut.first[k] - origin[k]);
      }
      found_.push_back(
          {{to.rank, from.rank}, {to.number, from.number}, from.field, std::move(numbers)});
    }
  }

  /// Lists what lies beside the lowest image of `rival` that meets the box.
  void cut_around(Cut cut, const Box& rival) {
    for (std::size_t k = 0; k < cut.first.size(); ++k) {
      const std::int64_t first =
          rival.first[k] + Images(cut.box(), rival, period_, k).low * period_[k];
      const std::int64_t end = first + rival.extents[k];
      const std::int64_t own_end = cut.first[k] + cut.extents[k];
      if (cut.first[k] < first) cuts_.emplace_back(cut).keep(k, cut.first[k], first);
      if (end < own_end) cuts_.emplace_back(cut).keep(k, end, own_end);
      cut.keep(k, first, end);
    }
  }

  Indices period_;
  Tree rivals_;
  std::vector<Cut> cuts_;
  std::vector<Patch> found_;
};

}  // namespace

std::vector<Patch> find_patches(const Directory& directory, const Pieces& pieces, int rank) {
  const Tree wanted = tree_of(directory, to_side, rank);
  const Tree owned = tree_of(directory, from_side, rank);
  if (directory.owner() == Owner::sole) check_owners(directory, pieces, owned);
  Finder finder(directory.period(), rivals_of(directory, wanted, owned));
  directory.for_each(from_side, [&](const Listed& from) {
    wanted.search(from, [&](const Listed& to) { finder.add(to, from); });
  });
  directory.for_each(to_side, [&](const Listed& to) {
    if (to.rank != rank) owned.search(to, [&](const Listed& from) { finder.add(to, from); });
  });
  return std::move(finder).sorted();
}

}  // namespace restride::detail::exchange
