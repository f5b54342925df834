// Lists the tiles worth considering for a problem, and picks among them by their costs.
#pragma once

#include <optional>
#include <vector>

#include "gpu/common/cost.hpp"
#include "gpu/tiles/plan.hpp"

namespace restride::detail {

/// The `count` shapes of least guessed cost, in order.
std::vector<Ranked<TileShape>> shortlist(const Problem& problem, const Chains& chains,
                                         const TileLimits& limits, std::size_t count);

/// Empty if no tile fits, or none costs less than `rival`. A `hasty`
/// search tries fewer ways around conflicts in the banks.
std::optional<TileShape> cheapest_shape(const Problem& problem, const Chains& chains,
                                        const TileLimits& limits, float rival, bool hasty);

/// At most `count` shapes, the likeliest first.
std::vector<TileShape> likely_shapes(const Problem& problem, const Chains& chains,
                                     const TileLimits& limits, std::size_t count);

}  // namespace restride::detail
