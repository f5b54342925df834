// Picks among the indexed kernel's orders by their costs, which are as in cost.hpp.
#pragma once

#include <cstddef>
#include <vector>

#include "gpu/common/model.hpp"
#include "gpu/indexed/order.hpp"

namespace restride::detail {

struct RankedOrder {
  float cost;
  ThreadOrder order;
};

/// At most `count`, the cheapest first. One that costs less than `enough` ends the search.
std::vector<RankedOrder> cheapest_orders(const Problem& problem, const GpuModel& gpu,
                                         std::size_t count, float enough = 0);

}  // namespace restride::detail
