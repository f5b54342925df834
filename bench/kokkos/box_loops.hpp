// How stencil codes copy many boxes without restride. Both take copies of one type and up to four
// axes.
#pragma once

#include "boxes.hpp"

namespace restride::bench {

/// A team for each box, and for each field if it is a mesh's.
Task team_a_box(Place place, const Boxes& boxes, std::byte* base);

/// On the host, for a mesh: the boxes that share rows are copied together, row by row.
Task rows_in_order(const Boxes& boxes, std::byte* base);

}  // namespace restride::bench
