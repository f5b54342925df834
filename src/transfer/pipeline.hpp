// Moves an array between host and device through two slots of staging memory:
//
//   host array <-> [host slot] <-> device slot <-> device array
//           host threads    transfer queue   compute queue
//
// A slot holds a chunk in the host's order and type, so only the device converts. Each stage works
// on one slot while its neighbour works on the other.
#pragma once

#include "transfer/channel.hpp"
#include "transfer/crossing.hpp"

namespace restride::detail::transfer {

/// All of a finished pipeline's work lies before this mark.
inline constexpr Mark pipeline_end{Queue::compute, 0};

/// Queues the copy after the earlier work on `compute`, and before the later. The host slots take
/// part only if `bounce`. Throws `Error`, with nothing written, if an element doesn't fit in a
/// slot.
void run_pipeline(Channel& channel, const Crossing& crossing, Direction direction, bool bounce);

}  // namespace restride::detail::transfer
