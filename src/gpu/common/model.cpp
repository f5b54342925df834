#include "gpu/common/model.hpp"

#include <array>

namespace restride::detail {
namespace {

// CONTRIBUTING.md says how to add a line.
constexpr std::array tunings{
    GpuTuning{"H100", 6.5F, 3.4F, 1.8F, 55, 0.024F, 1e6F, 860, 105, 1, 224, 45},
    GpuTuning{"H200", 10.7F, 3.74F, 1.62F, 41.2F, 0.048F, 4e6F, 860, 78.8F, 1, 224, 45},
};

}  // namespace

const GpuTuning& tuning_for(std::string_view name) {
  for (const GpuTuning& tuning : tunings) {
    if (name.find(tuning.gpu) != std::string_view::npos) return tuning;
  }
  return tunings.front();
}

const GpuModel& reference_gpu() {
  static constexpr GpuModel h100{{32, 132, 2048, 65536, 228 * 1024, 1024, 40936}, tunings.front()};
  return h100;
}

}  // namespace restride::detail
