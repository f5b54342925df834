#pragma once

#include <cstdint>

#include <restride/options.hpp>

#include "gpu/plan/model.hpp"

namespace restride::detail {

/// What the planner knows besides the problem.
struct Request {
  Options options;
  bool on_device = false;
  int concurrency = 1;
  std::int64_t element_bytes = 1;  ///< Of the destination. Users count tiles in elements.
  std::int64_t parts = 1;  ///< The call is one of this many alike, which fill the caches together.
  const GpuModel* gpu = &reference_gpu();
};

}  // namespace restride::detail
