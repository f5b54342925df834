#include "gpu/common/model.hpp"

#include <array>

namespace restride::detail {
namespace {

// CONTRIBUTING.md says how to add a line.
constexpr std::array tunings{
    GpuTuning{"H100", 3.16F, 0.18F, 92, 19, 48.2F, 4.8e6F, 224, 123, 1.65F, 321, 80.9F, 1.61172F},
    GpuTuning{"H200", 9.11F, 0.59F, 79.7F, 38.7F, 51.1F, 4.2e6F, 158, 99.1F, 1.18F, 263, 64.3F,
              1.72013F},
};

}  // namespace

std::span<const GpuTuning> all_tunings() { return tunings; }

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
