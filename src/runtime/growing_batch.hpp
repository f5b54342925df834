#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include <restride/batch_plan.hpp>

#include "runtime/runtime.hpp"

namespace restride::runtime {

/// A batch that is planned when it is first run, and again after it has changed. Any thread may
/// call it, and so may a child that was forked meanwhile.
class GrowingBatch {
 public:
  GrowingBatch() = default;
  /// Every operand that lies in a parameter moves with it, to the argument that a run is given.
  explicit GrowingBatch(std::span<const Array> parameters) : list_(parameters) {}

  /// Beside an operand on the GPU, one on the host is listed as pinned if it proves to be.
  void append(detail::Call call);
  /// Takes back the entries from this number on.
  void truncate(std::size_t size);
  [[nodiscard]] std::size_t size() const;

  /// Each plans it if need be, and runs where `runtime::run` would.
  void plan(const std::optional<Stream>& stream) { plan_and_run(stream, std::nullopt); }
  void run(const std::optional<Stream>& stream, std::span<const Array> arguments = {}) {
    plan_and_run(stream, arguments);
  }

 private:
  void plan_and_run(const std::optional<Stream>& stream,
                    std::optional<std::span<const Array>> arguments);
  template <class Edit>
  void change(const Edit& edit);

  detail::BatchList list_;
  std::uint64_t changes_ = 0;
  std::shared_ptr<const BatchPlan> plan_;
};

}  // namespace restride::runtime
