#include "measure/gpu.hpp"

#include <fmt/format.h>

#include "errors.hpp"

namespace restride::bench {

int pick_gpu(std::optional<int> wanted, int local_rank, int count) {
  const int device = wanted.value_or(local_rank % count);
  if (device >= count) {
    throw UsageError(fmt::format("--device {}: the GPUs here are 0 to {}", device, count - 1));
  }
  return device;
}

}  // namespace restride::bench
