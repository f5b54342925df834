// A batch as one launch for each operation and kernel, whose teams find their work in tables.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include <restride/detail/executor.hpp>

#include "batch/schedule.hpp"
#include "core/request.hpp"
#include "gpu/tables/plan.hpp"

namespace restride::detail {

class GpuBatch {
 public:
  /// Leaves out the entries in `skipped`, which is sorted. It waits for the tables to arrive.
  /// Unless `any_alignment`, shifts must be whole sectors.
  GpuBatch(const Executor& exec, const Entries& entries, std::span<const int> groups,
           std::span<const int> skipped, const Request& request, bool any_alignment = false);

  void run(const Executor& exec, const Shifts& shifts) const;

  [[nodiscard]] int launches() const { return static_cast<int>(launches_.size()); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] std::string describe() const;

  struct Launch {
    Kind like;  ///< Any of its shapes, for the type of their operation.
    bool tiled;
    Grid grid;
    std::size_t tasks = 0;  ///< Where they start in the memory.
    std::size_t parts = 0;
  };

 private:
  std::vector<Launch> launches_;
  std::size_t bytes_ = 0;
  std::shared_ptr<std::byte> memory_;
};

}  // namespace restride::detail
