#pragma once

#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <restride/detail/call.hpp>
#include <restride/options.hpp>

namespace restride {

namespace detail {
struct PlanData;
}

/// The launches that do an operation. It is an immutable value that holds no Kokkos allocation and
/// no pointer to the operands, and serves any arrays of the types, extents and strides it was made
/// for.
class Plan {
 public:
  explicit Plan(detail::PlanData data);
  // A plan that was moved from stays whole.
  Plan(const Plan&) = default;
  Plan& operator=(const Plan&) = default;

  /// These four describe the first launch. The kernel is `automatic` if there is nothing to do, or
  /// for a copy between host and device.
  [[nodiscard]] Kernel kernel() const;
  /// Zero for the families that have no tile.
  [[nodiscard]] Tile tile() const;
  [[nodiscard]] int teams() const;
  [[nodiscard]] int team_size() const;

  /// This plan, then other kernels and tiles that do the same work within the same overrides.
  [[nodiscard]] std::vector<Plan> candidates() const;

  [[nodiscard]] const detail::PlanData& data() const { return *data_; }

 private:
  std::shared_ptr<const detail::PlanData> data_;
};

/// One line for people to read. Its wording may change between releases.
std::string to_string(const Plan& plan);
std::ostream& operator<<(std::ostream& out, const Plan& plan);

namespace detail {

/// `axes` have been applied to the call's source, and will be to each that the plan is given.
Plan make_plan(const Executor& exec, const Call& call, const Options& options,
               const std::optional<Axes>& axes = {});
Verb verb_of(const Plan& plan);
void submit(const Executor& exec, const Call& call, const Plan& plan);
Plan tune(const Executor& exec, const Call& call, const Plan& plan);

}  // namespace detail
}  // namespace restride
