// Runs a call from any thread of any process. Nothing here needs the interpreter lock.
#pragma once

#include <optional>

#include "runtime.hpp"

namespace restride::python {

/// Queues the call on `stream`, or runs it on the CPU if there is none. Either way, host memory is
/// no longer in use when this returns.
void run(detail::Call& call, const Options& options, const std::optional<Stream>& stream);

}  // namespace restride::python
