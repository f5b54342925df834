#include "sweep/sweep.hpp"

namespace restride::bench {

const std::map<std::string, SweepRequest>& sweep_presets() {
  const auto copy = [](const char* threads, const char* blocks, GroupKind kind) {
    return SweepRequest{
        "copy", {threads, blocks, "size=64Mi", "dtype=i32"}, {{kind, "threads,blocks"}}};
  };
  static const std::map<std::string, SweepRequest> presets{
      {"copy-product", copy("threads=32:256:x2", "blocks=1024:128:x2", GroupKind::product)},
      {"copy-zip", copy("threads=32:256:x2", "blocks=1024:128:x2", GroupKind::zip)},
      // 521 is a prime, so that one count of blocks divides nothing evenly.
      {"copy-triangle",
       copy("threads=64:1024:x2", "blocks=1024,521,256,128,64", GroupKind::triangle)},
      {"add-grid",
       {"add", {"threads=64:1024:x2", "blocks=64:64Ki:x4", "size=64Mi", "dtype=f32"}, {}}},
      {"timer",
       {"wait",
        {"first_us=0:100:10", "second_us=0:100:10"},
        {{GroupKind::gaussian, "first_us,second_us"}}}}};
  return presets;
}

}  // namespace restride::bench
