// A batch as one parallel region of the CPU's kernels.
#pragma once

#include <string>
#include <vector>

#include <restride/detail/executor.hpp>

#include "batch/schedule.hpp"
#include "cpu/plan/blocking.hpp"

namespace restride::detail {

class CpuBatch {
 public:
  CpuBatch(const Entries& entries, std::span<const int> groups, int threads);

  void run(const Executor& exec, const Shifts& shifts) const;

  [[nodiscard]] int launches() const { return schedule_.leading > 0 ? 1 : 0; }
  [[nodiscard]] std::string describe() const;

 private:
  void add_shape(const Kind& kind, bool in_turn, std::int64_t batch_bytes);
  void share_out();
  [[nodiscard]] std::int64_t cost_of(const Task& task) const;
  void run(const Task& task, const Shifts& shifts) const;

  int threads_;
  std::vector<Shape> shapes_;
  std::vector<Blocking> blockings_;  ///< One for each shape.
  Schedule schedule_;
  std::vector<int>
      shares_;  ///< The first task of each, and the end. Threads take the next in turn.
};

}  // namespace restride::detail
