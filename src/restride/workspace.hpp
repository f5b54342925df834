#pragma once

#include <cstddef>
#include <memory>

namespace restride {

namespace detail {
struct WorkspaceData;
}

/// Staging memory for copies between host and device, passed in `Options::workspace`. Arrays of any
/// size pass through it. Calls that share one take turns, from whatever thread or instance.
/// Like a View, it must be made after `Kokkos::initialize` and destroyed before `Kokkos::finalize`.
class Workspace {
 public:
  static constexpr std::size_t default_bytes = std::size_t{64} << 20U;
  static constexpr std::size_t min_bytes = 512;

  /// Allocates at most `bytes` on the device and as much pinned host memory, but no more than 16
  /// MiB of that. Throws `Error` below `min_bytes`, and Kokkos's exception if memory is short.
  explicit Workspace(std::size_t bytes = default_bytes);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  /// Waits for the copies that use it.
  ~Workspace();

  /// Of device memory.
  [[nodiscard]] std::size_t bytes() const;

  [[nodiscard]] const std::shared_ptr<detail::WorkspaceData>& data() const { return data_; }

 private:
  std::shared_ptr<detail::WorkspaceData> data_;
};

}  // namespace restride
