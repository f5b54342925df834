// Memory for an instance's kernels, for code that includes no Kokkos.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include <restride/detail/executor.hpp>

namespace restride::detail {

/// Aligned to a sector or more. For a device it is the device's own or else `pinned`, and freeing
/// it waits for all kernels. Where that can't be done, as after Kokkos has ended, it is left to the
/// system.
std::shared_ptr<std::byte> allocate(const Executor& exec, const char* label, std::size_t bytes,
                                    bool pinned = false);

/// A copy of these bytes in new memory, complete on return.
std::shared_ptr<std::byte> upload(const Executor& exec, const char* label,
                                  std::span<const std::byte> bytes);

/// If the instance's work is being captured, the graph holds this memory for as long as it lasts.
void share_with_graph(const Executor& exec, const std::shared_ptr<std::byte>& memory);

}  // namespace restride::detail
