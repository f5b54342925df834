#include "sweep/axis.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdint>

#include "errors.hpp"
#include "input/text.hpp"
#include "input/values.hpp"

namespace restride::bench {
namespace {

/// Up to here a double holds every integer.
constexpr double largest_value = 0x1p53;

double parse_number(AxisType type, std::string_view text) {
  const double value =
      type == AxisType::integer ? static_cast<double>(parse_count(text)) : parse_real(text);
  if (std::fabs(value) >= largest_value) {
    throw UsageError(fmt::format("{} is too large for an axis", quoted_text(text)));
  }
  return value;
}

/// Twelve digits hide what the steps of a range add in rounding.
std::string spell(AxisType type, double value) {
  return type == AxisType::integer ? std::to_string(std::llround(value))
                                   : fmt::format("{:.12g}", value);
}

void append_range(std::vector<std::string>& values, AxisType type, const std::string& range) {
  const auto parts = split(range, ":");
  const std::string step_text = parts.size() > 2 ? parts[2] : "1";
  const bool geometric = step_text.find_first_of("xX*") == 0;
  const double first = parse_number(type, parts[0]);
  const double last = parse_number(type, parts[1]);
  const double step = parse_number(type, step_text.substr(geometric ? 1 : 0));
  if (parts.size() > 3 || (geometric ? step <= 1 || first <= 0 || last <= 0 : step <= 0)) {
    throw UsageError(
        fmt::format("{} is no range; write FIRST:LAST, FIRST:LAST:STEP with a step "
                    "above 0, or FIRST:LAST:xFACTOR with a factor above 1",
                    quoted_text(range)));
  }
  const double steps = geometric ? std::log(last / first) / std::log(step) : (last - first) / step;
  const double count = std::floor(std::fabs(steps) + 1e-9) + 1;
  require_few_points(static_cast<double>(values.size()) + count);
  for (int i = 0; i < static_cast<int>(count); ++i) {
    const int signed_i = steps < 0 ? -i : i;
    values.push_back(
        spell(type, geometric ? first * std::pow(step, signed_i) : first + signed_i * step));
  }
}

}  // namespace

std::vector<std::string> parse_axis_values(AxisType type, std::string_view text) {
  std::vector<std::string> values;
  for (const std::string& item : split(text, ",")) {
    if (item.empty()) throw UsageError(fmt::format("{} has an empty value", quoted_text(text)));
    if (type == AxisType::text) {
      values.push_back(lower_case(item));
    } else if (item.find(':') == std::string::npos) {
      values.push_back(spell(type, parse_number(type, item)));
    } else {
      append_range(values, type, item);
    }
  }
  return values;
}

void require_few_points(double count) {
  if (count <= max_sweep_points) return;
  throw UsageError(
      fmt::format("{:.0f} points are more than a sweep's limit of {}", count, max_sweep_points));
}

}  // namespace restride::bench
