#pragma once

#include <array>
#include <cstddef>
#include <iosfwd>
#include <string>
#include <vector>

#include <restride/detail/call.hpp>
#include <restride/options.hpp>

namespace restride {

namespace detail {
struct PlanData;
}

/// A choice of kernel, tiles and launch shape. It is a plain value that holds no allocation and no
/// pointer to the operands, and serves any arrays of the types, extents and strides it was made
/// for.
class Plan {
 public:
  explicit Plan(const detail::PlanData& data);

  /// `automatic` if the plan launches no single kernel: it has nothing to do, or it stages.
  [[nodiscard]] Kernel kernel() const;
  /// Zero for the families that have no tile.
  [[nodiscard]] Tile tile() const;
  [[nodiscard]] int teams() const;
  [[nodiscard]] int team_size() const;

  /// This plan, then other kernels and tiles that do the same work within the same overrides.
  [[nodiscard]] std::vector<Plan> candidates() const;

  [[nodiscard]] const detail::PlanData& data() const;

 private:
  alignas(std::max_align_t) std::array<std::byte, 4096> storage_;
};

/// One line for people to read. Its wording may change between releases.
std::string to_string(const Plan& plan);
std::ostream& operator<<(std::ostream& out, const Plan& plan);

namespace detail {

Plan make_plan(const Executor& exec, const Call& call, const Options& options);
void run(const Executor& exec, const Call& call, const Plan& plan);
Plan tune(const Executor& exec, const Call& call, const Plan& plan);

}  // namespace detail
}  // namespace restride
