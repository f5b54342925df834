// The figures that condense many rows.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "measure/row.hpp"
#include "results/context.hpp"

namespace restride::bench {

/// Below this a difference is within the timer's steps.
inline constexpr double resolution_seconds = 1e-6;

/// A ratio for each of some cases.
class Ratios {
 public:
  void add(const std::string& name, double ratio);

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] double geometric_mean() const;
  [[nodiscard]] double worst() const { return worst_; }
  [[nodiscard]] const std::string& worst_name() const { return worst_name_; }

 private:
  int count_ = 0;
  double log_sum_ = 0;
  double worst_ = 0;
  std::string worst_name_;
};

/// In the order of first appearance.
std::vector<std::string> implementations_in(const Rows& rows);

/// How many times faster one implementation is than another, on each case and rank that both got
/// right.
Ratios speed_ups(const Rows& rows, const std::string& of, const std::string& over);

/// The implementation's share of the sector floor, on each case and rank that it got right.
Ratios floor_shares(const Rows& rows, const std::string& implementation);

/// The median, but of two middle times the faster, so that one slow time of two stands out in full.
double faster_middle(std::vector<double> seconds);

/// Each rank's speed as a share of the middle rank's of its model, over the rows that rate a rank
/// and cross no link.
std::vector<Ratios> rank_speeds(const Context& context, const Rows& rows);

/// 0 if any row is wrong, else 0.3 plus restride's mean speed-up over the baseline, which counts up
/// to 10. Nothing if the two share no case.
std::optional<double> score(const Rows& rows, const std::string& baseline);

bool any_wrong(const Rows& rows);

/// Of a wait: the time measured, less the offset and the time asked for.
double timer_error_us(const Row& row);

/// The implementation's row, if it has a good one. Of several ranks' rows, the slowest.
const Row* slowest(const Rows& rows, const std::string& implementation);

}  // namespace restride::bench
