// The default instances, for code that includes no Kokkos.
#pragma once

#include <functional>

#include <restride/detail/executor.hpp>

namespace restride::detail {

bool build_has_device();

/// Calls `use` with the default instance of the device's or the host's space, and fences that.
void on_default_instance(bool device, const std::function<void(const Executor&)>& use);

}  // namespace restride::detail
