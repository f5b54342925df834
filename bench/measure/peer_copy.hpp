// A copy from this rank's GPU to another of its node.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "measure/job.hpp"

namespace restride::bench {

/// Memory on the GPU that is `step` places after this rank's. Throws `Skip` if it can't be had.
using PeerAllocator = std::function<std::shared_ptr<std::byte>(int step, std::int64_t bytes)>;

/// The copy out is timed, and the data is checked once it is copied back. With no allocator the
/// rank has no such GPU, and only keeps step with the others.
Job peer_job(int step, std::int64_t bytes, const PeerAllocator& allocate);

}  // namespace restride::bench
