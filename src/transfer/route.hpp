// Chooses how a copy crosses between host and device.
#pragma once

#include "transfer/crossing.hpp"

namespace restride::detail::transfer {

enum class Route {
  plain,    ///< One transfer: both sides are dense, in the same order and of the same type.
  mapped,   ///< One kernel, which reaches pinned host memory itself.
  staged,   ///< The copy engine moves chunks of the host array, and kernels convert them.
  bounced,  ///< As `staged`, through pinned memory that the host's threads pack or unpack.
};

/// If `needs_kernel`, the route is one with a kernel to which the caller's overrides can apply.
Route choose_route(const Crossing& crossing, Direction direction, int host_threads,
                   bool needs_kernel);

}  // namespace restride::detail::transfer
