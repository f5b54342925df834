#pragma once

#include <mutex>
#include <optional>

#include <restride/batch_plan.hpp>

#include "runtime/runtime.hpp"

namespace restride::runtime {

/// A batch that is planned when it is first run, and again after it has grown.
class GrowingBatch {
 public:
  void append(const detail::Call& call);
  [[nodiscard]] std::size_t size() const;

  /// Whether some operand is in a GPU's reach and not in plain host memory.
  [[nodiscard]] bool wants_device() const;

  /// Plans it if need be, and then runs it unless `only_plan`.
  void run(const std::optional<Stream>& stream, bool only_plan = false);

 private:
  mutable std::mutex guard_;
  detail::BatchList list_;
  std::optional<BatchPlan> plan_;
};

}  // namespace restride::runtime
