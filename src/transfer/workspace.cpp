#include <restride/workspace.hpp>

#include <Kokkos_Core.hpp>

#include <memory>
#include <mutex>

#include "core/text.hpp"
#include "gpu/device/device.hpp"
#include "transfer/workspace_data.hpp"

namespace restride {

Workspace::Workspace(std::size_t bytes) {
  if (!Kokkos::is_initialized())
    detail::fail("a workspace needs Kokkos::initialize to be called first");
  if (bytes < min_bytes) {
    detail::fail("a workspace needs at least ", min_bytes, " bytes, not ", bytes);
  }
  const detail::KeepsDevice keeps;
  data_ = std::make_shared<detail::WorkspaceData>(bytes);
}

Workspace::~Workspace() {
  const detail::KeepsDevice keeps;
  data_->queues.drain();
  data_.reset();
}

std::size_t Workspace::bytes() const {
  return data_->device.slots().bytes * detail::transfer::slot_count;
}

Workspace& detail::shared_workspace() {
  static std::mutex guard;
  // Not a smart pointer, which would free it after the CUDA runtime's end in a program that exits
  // without finalizing Kokkos.
  static Workspace* workspace = nullptr;
  const std::scoped_lock lock(guard);
  if (workspace == nullptr) {
    workspace = new Workspace();
    Kokkos::push_finalize_hook([] {
      delete workspace;
      workspace = nullptr;
    });
  }
  return *workspace;
}

}  // namespace restride
