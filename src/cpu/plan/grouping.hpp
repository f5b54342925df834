// Sorts a Problem's axes into the two sides of a tile.
#pragma once

#include <optional>

#include "cpu/plan/blocking.hpp"

namespace restride::detail::cpu {

/// The axis from `first` on along which an operand moves least; `first` if it moves along none.
int fastest_axis(const Problem& problem, int operand, int first);

/// Whether a source's fastest axis from `first` on is not the destination's.
bool is_crossed(const Problem& problem, int source, int first);

/// The first such source; else the destination.
int crossed_source(const Problem& problem, int first);

/// The positions in one turn of a group's first axes, but not of all, with as many as fit in
/// `most`.
std::int64_t longest_period(const Problem& problem, const AxisList& group, std::int64_t most);

/// The share of tiles that fill a side's table of offsets anew. They lie around each wrap of the
/// first axis that the side doesn't span in whole turns.
double share_refilled(const Problem& problem, const AxisList& group, std::int64_t side);

/// The largest power of two, up to a line, that divides the distance between any two rows.
int row_alignment(const Problem& problem, const Grouping& grouping);

/// Past this many bytes, a side's ragged ends no longer matter.
inline constexpr std::int64_t long_side = 16384;

/// How many axes each side takes, if it can. Columns also take those that move within the source's
/// lines.
struct Shares {
  int row_axes;
  int column_axes;
  int lead;  ///< The source that the columns follow.
};

/// With `cells`, the first axis must be dense and not the only one, and becomes the cell. Without
/// `shares`, the sides grow by rules of thumb.
Grouping group_axes(const Problem& problem, bool cells, std::optional<Shares> shares = {});

}  // namespace restride::detail::cpu
