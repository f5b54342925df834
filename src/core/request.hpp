#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include <restride/options.hpp>

namespace restride::detail {

struct GpuModel;

/// What a planner knows besides the problem.
struct Request {
  Options options;  ///< Without a workspace.
  bool on_device = false;
  int concurrency = 1;
  std::int64_t element_bytes = 1;  ///< Of the destination. Users count tiles in elements.
  std::int64_t parts = 1;  ///< The call is one of this many alike, which fill the caches together.
  const GpuModel* gpu = nullptr;
  bool hasty = false;  ///< The plan may serve only one call.

  [[nodiscard]] bool has_tile() const { return options.tile.src > 0 || options.tile.dst > 0; }

  /// The tile that was asked for, in words of this many bytes.
  [[nodiscard]] Tile tile(int word) const {
    const auto words = [&](int elements) {
      const double count = (static_cast<double>(elements) * element_bytes + word - 1) / word;
      return static_cast<int>(std::min<double>(count, std::numeric_limits<int>::max()));
    };
    return {words(options.tile.src), words(options.tile.dst)};
  }
};

}  // namespace restride::detail
