// Records through a list of indices: restride's call, and the loops that codes write.
#pragma once

#include "operands.hpp"

namespace restride::bench {

/// Two matrices of one type with a row for each record, and a dense list of `i32`.
struct TakeOperands {
  Array dst;
  Array src;
  Array list;
  bool scatters = false;  ///< Whether the list is the destination's.
};

Task taken_copy(Place place, const TakeOperands& operands);
Task thread_a_record(Place place, const TakeOperands& operands);
/// In the destination's order.
Task thread_an_element(Place place, const TakeOperands& operands);

}  // namespace restride::bench
