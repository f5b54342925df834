// The calls that a thread has prepared lately.
#pragma once

#include <cstddef>
#include <cstdint>

#include "dispatch/prepared.hpp"

namespace restride::detail {

inline constexpr std::size_t max_cached_plans = 1024;

/// Finds the call or prepares it; in haste the first time that a GPU meets it. Each thread has a
/// table of its own, so none ever waits. The result lasts until the thread's next call of this.
const Prepared& prepared(const Executor& exec, const Call& call, const Options& options,
                         std::int64_t parts = 1);

}  // namespace restride::detail
