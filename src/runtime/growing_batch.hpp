#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include <restride/batch_plan.hpp>

#include "runtime/runtime.hpp"

namespace restride::runtime {

/// A batch that is planned when it is first run, and again after it has changed. Any thread may
/// call it, and so may a child that was forked meanwhile.
class GrowingBatch {
 public:
  /// Beside an operand on the GPU, one on the host is listed as pinned if it proves to be.
  void append(detail::Call call);
  /// Takes back the entries from this number on.
  void truncate(std::size_t size);
  [[nodiscard]] std::size_t size() const;

  /// Plans it if need be, and then runs it unless `only_plan`, where `runtime::run` would.
  void run(const std::optional<Stream>& stream, bool only_plan = false);

 private:
  template <class Edit>
  void change(const Edit& edit);

  detail::BatchList list_;
  std::uint64_t changes_ = 0;
  std::shared_ptr<const BatchPlan> plan_;
};

}  // namespace restride::runtime
