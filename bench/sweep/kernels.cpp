#include "sweep/kernels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "errors.hpp"
#include "input/text.hpp"
#include "input/values.hpp"

namespace restride::bench {
namespace {

constexpr double longest_wait_us = 1e6;

Operation operation_of(const std::string& kernel) {
  if (kernel == "copy") return Operation::copy;
  if (kernel == "add") return Operation::add;
  if (kernel == "fill") return Operation::fill;
  throw UsageError(
      fmt::format("a sweep needs --preset or a kernel, which is copy, add, fill or wait{}",
                  kernel.empty() ? "" : ", not " + quoted_text(kernel)));
}

Job wait_job(const Fields& point) {
  Job job{"sweep", {}, Quantity::wait_time};
  for (const auto& [axis, value] : point) {
    const double microseconds = parse_real(value);
    if (microseconds < 0 || microseconds > longest_wait_us) {
      throw UsageError(fmt::format("{} is not between 0 and {:.0f}", axis, longest_wait_us));
    }
    job.wait_seconds += microseconds / 1e6;
  }
  return job;
}

/// Where only one of the two is swept, the other is as in a plain CUDA launch.
LaunchShape grid_of(const Options& options, std::int64_t elements) {
  const int threads = options.team_size > 0 ? options.team_size : LaunchShape{}.threads;
  const auto covering =
      std::min<std::int64_t>((elements + threads - 1) / threads, std::numeric_limits<int>::max());
  return {options.teams > 0 ? options.teams : static_cast<int>(covering), threads};
}

}  // namespace

std::map<std::string, AxisType> axes_of_kernel(const std::string& kernel) {
  if (kernel == "wait") return {{"first_us", AxisType::real}, {"second_us", AxisType::real}};
  std::map<std::string, AxisType> axes{
      {"threads", AxisType::integer}, {"blocks", AxisType::integer}, {"size", AxisType::integer},
      {"tile", AxisType::text},       {"kernel", AxisType::text},    {"access", AxisType::text}};
  for (const std::string& field : field_names(operation_of(kernel))) {
    if (field != "name")
      axes[field] = field.ends_with("_offset") ? AxisType::integer : AxisType::text;
  }
  return axes;
}

Job job_at(const std::string& kernel, Fields point) {
  if (kernel == "wait") return wait_job(point);
  if (point.contains("size") && point.contains("shape")) {
    throw UsageError("size and shape can't both be axes");
  }
  point.emplace("shape", point.contains("size") ? point["size"] : "64Mi");
  point.emplace("dtype", "f32");
  Job job{"sweep", case_from(operation_of(kernel), point)};
  Options& options = job.options;
  if (point.contains("threads")) options.team_size = parse_positive_int(point["threads"]);
  if (point.contains("blocks")) options.teams = parse_positive_int(point["blocks"]);
  if (point.contains("tile")) options.tile = parse_tile(point["tile"]);
  if (point.contains("kernel")) options.kernel = parse_kernel(point["kernel"]);
  if (point.contains("access")) options.access = parse_access(point["access"]);
  if (options.teams > 0 || options.team_size > 0) job.grid = grid_of(options, job.work.elements());
  return job;
}

}  // namespace restride::bench
