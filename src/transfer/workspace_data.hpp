#pragma once

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <string>

#include <restride/detail/spaces.hpp>
#include <restride/workspace.hpp>

#include "transfer/channel.hpp"
#include "transfer/queues.hpp"

namespace restride::detail {
namespace transfer {

/// One allocation, shared equally between the slots.
template <class MemorySpace>
class SlotMemory {
 public:
  SlotMemory(const std::string& label, std::size_t bytes)
      : memory_(Kokkos::view_alloc(Kokkos::WithoutInitializing, label),
                bytes - bytes % (slot_count * slot_alignment)) {}

  [[nodiscard]] Slots slots() const {
    Slots slots{.bytes = memory_.size() / slot_count};
    for (int slot = 0; slot < slot_count; ++slot) {
      slots.data[slot] = reinterpret_cast<std::byte*>(memory_.data()) + slot * slots.bytes;
    }
    return slots;
  }

 private:
  static constexpr std::size_t slot_alignment = 256;

  Kokkos::View<char*, MemorySpace> memory_;
};

}  // namespace transfer

struct WorkspaceData {
  /// Pinning is slow, and the first chunk's packing overlaps nothing, so host slots are small.
  static constexpr std::size_t most_host_bytes = std::size_t{16} << 20U;

  explicit WorkspaceData(std::size_t bytes)
      : device("restride::workspace", bytes),
        host("restride::workspace_pinned", std::min(bytes, most_host_bytes)) {}

  transfer::SlotMemory<DeviceExec::memory_space> device;
  transfer::SlotMemory<PinnedSpace> host;
  transfer::Queues queues;
  std::mutex turn;
};

/// For the calls that pass none. Kept until Kokkos ends: allocating and pinning cost more than most
/// copies, and freeing waits for the whole device.
Workspace& shared_workspace();

}  // namespace restride::detail
