// A sweep's named axes.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace restride::bench {

inline constexpr std::size_t max_sweep_points = 10'000;

enum class AxisType { integer, real, text };

struct SweepAxis {
  std::string name;
  std::vector<std::string> values;  ///< Each in its plainest spelling.
};

/// A list of values and ranges: "32,64", "0:100:10", "1:4" or "32:1024:x2". A range includes its
/// end.
std::vector<std::string> parse_axis_values(AxisType type, std::string_view text);

/// Throws `UsageError` if a sweep may not have this many points.
void require_few_points(double count);

}  // namespace restride::bench
