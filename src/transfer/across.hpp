// Copies between host and device memory.
#pragma once

#include <restride/array.hpp>
#include <restride/detail/executor.hpp>
#include <restride/options.hpp>

namespace restride::detail {

/// `exec` is the device's space, and one operand is `host` or `pinned`. The operands have been
/// validated, have equal extents and are not empty. With a `host` operand the copy is complete on
/// return; otherwise it is queued on `exec`.
void copy_across(const Executor& exec, const Array& dst, const Array& src, const Options& options);

}  // namespace restride::detail
