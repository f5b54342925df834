// Sorts a Problem's axes into the two sides of a tile.
#pragma once

#include "cpu/plan/blocking.hpp"

namespace restride::detail::cpu {

/// The axis from `first` on along which an operand moves least; `first` if it moves along none.
int fastest_axis(const Problem& problem, int operand, int first);

/// The first source whose fastest axis from `first` on is not the destination's; else the
/// destination.
int crossed_source(const Problem& problem, int first);

/// Whether a group's positions lie `step` bytes apart in an operand.
bool evenly_spaced(const Problem& problem, const Group& group, int operand, std::int64_t step);

/// The positions in one turn of a group's first axes, but not of all, with as many as fit in
/// `most`.
std::int64_t longest_period(const Problem& problem, const Group& group, std::int64_t most);

/// The largest power of two, up to a line, that divides the distance between any two rows.
int row_alignment(const Problem& problem, const Grouping& grouping);

/// How far rows go, in bytes, before the columns get their turn at the axes.
struct RowPriority {
  int over_others;      ///< Rows take any axis but the source's fastest until they are this long.
  int over_fastest;     ///< They take that too if it leaves them shorter than this.
  int long_side;        ///< Neither side takes another axis once it is this long.
  bool stacks = false;  ///< Whether short columns go on through further matrices of any width.
};

/// With `cells`, the first axis must be dense and not the only one, and becomes the cell.
Grouping group_axes(const Problem& problem, bool cells, RowPriority priority);

}  // namespace restride::detail::cpu
