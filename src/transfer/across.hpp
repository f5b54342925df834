// Copies between host and device memory.
#pragma once

#include <cstdint>

#include <restride/detail/call.hpp>
#include <restride/workspace.hpp>

namespace restride::detail {

/// A valid copy that one execution space can do by itself.
struct LocalCopy {
  Call call;
  Options options = {};
  std::int64_t parts = 1;  ///< As in a `Request`.
  bool rehearsal = false;  ///< Throw what the copy would, and queue nothing.
};

using CopyLocally = void (*)(const Executor& exec, const LocalCopy& copy);

/// `exec` is the device's space, and one operand is `host` or `pinned`. The call is valid and not
/// empty. With a `host` operand the copy is complete on return; otherwise it is queued on `exec`.
void copy_across(const Executor& exec, const Call& call, const Options& options,
                 WorkspaceData* workspace, CopyLocally copy_locally);

}  // namespace restride::detail
