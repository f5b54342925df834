// Calls with lists, on a CPU.
#pragma once

#include <restride/detail/executor.hpp>

#include "core/listed.hpp"
#include "ops/arithmetic.hpp"

namespace restride::detail {

/// Throws `BadIndex` for the first index that is out of range. The list is on the host; with a
/// device's `exec`, the calling thread reads it.
void check_range(const Executor& exec, int threads, const Lookup& list, std::int64_t count,
                 const char* name);

/// Moves this part of every record. The indices must be in range.
void take_on_cpu(const Executor& exec, int threads, const Problem& record, const Records& records,
                 const Pointers& pointers, const Scalars& scalars);

}  // namespace restride::detail
