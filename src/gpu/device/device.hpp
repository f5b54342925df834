// What the library asks of a GPU's driver, for code that includes no Kokkos.
#pragma once

#include <cstdint>

#include <restride/detail/executor.hpp>

#include "gpu/common/model.hpp"

namespace restride::detail {

/// The model of the GPU that a device instance runs on.
const GpuModel& model_of(const Executor& exec);

/// Whether a device instance's work is being recorded into a graph.
bool is_capturing(const Executor& exec);

/// As `Executor::copy_run`, within a device's own memory.
bool queue_copy_run(const Executor& exec, void* to, const void* from, std::size_t bytes);

/// Kokkos makes an instance's GPU the thread's current one, which is also PyTorch's and CuPy's.
/// This puts back the one that was current, if `needed` and if the thread had used any.
class KeepsDevice {
 public:
  explicit KeepsDevice(bool needed = true);
  KeepsDevice(const KeepsDevice&) = delete;
  KeepsDevice& operator=(const KeepsDevice&) = delete;
  ~KeepsDevice() {
    if (current_ != 0) restore();
  }

 private:
  void restore() const;

  std::intptr_t current_ = 0;
};

}  // namespace restride::detail
