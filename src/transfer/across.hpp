// Copies between host and device memory.
#pragma once

#include <cstdint>

#include <restride/detail/call.hpp>
#include <restride/workspace.hpp>

#include "transfer/route.hpp"

namespace restride::detail {

/// A valid copy that one execution space can do by itself.
struct LocalCopy {
  Call call;
  Options options = {};
  std::int64_t parts = 1;  ///< As in a `Request`.
  bool rehearsal = false;  ///< Throw what the copy would, and queue nothing.
};

using CopyLocally = void (*)(const Executor& exec, const LocalCopy& copy);

// In these, the call is a valid copy that is not empty, with one operand `host` or `pinned` and the
// other not. `exec` is the device's space.

transfer::Route route_across(const Call& call, bool needs_kernel);

/// Queues the plain route's one request. A `host` operand is no longer in use on return, unless the
/// call `waits_as_kokkos`.
void request_copy(const Executor& exec, const Call& call, std::byte* to, std::byte* from,
                  std::size_t bytes);

/// Takes the staged or the bounced route. With a `host` operand the copy is complete on return;
/// otherwise it is queued on `exec`.
void stage(const Executor& exec, const Call& call, transfer::Route route, const Options& options,
           WorkspaceData* workspace, CopyLocally copy_locally);

}  // namespace restride::detail
