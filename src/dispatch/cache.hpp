// The launches of recent calls, since planning can take longer than a kernel.
#pragma once

#include <cstddef>
#include <memory>

#include "dispatch/launch.hpp"

namespace restride::detail {

inline constexpr std::size_t max_cached_plans = 256;

/// What `plan_launches` gives; in haste the first time that a GPU meets a problem. Any thread may
/// call it, and none ever waits for another.
std::shared_ptr<const Launches> cached_launches(const Problem& problem, const Request& request);

}  // namespace restride::detail
