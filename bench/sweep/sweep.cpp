#include "sweep/sweep.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "errors.hpp"
#include "input/text.hpp"
#include "sweep/groups.hpp"
#include "sweep/kernels.hpp"

namespace restride::bench {
namespace {

using Axes = std::vector<SweepAxis>;

template <class Map>
const auto& look_up(const Map& map, const std::string& name, std::string_view what) {
  if (const auto found = map.find(name); found != map.end()) return found->second;
  std::string names;
  for (const auto& entry : map) names += (names.empty() ? "" : ", ") + entry.first;
  throw UsageError(fmt::format("there is no {} {}; use one of {}", what, quoted_text(name), names));
}

std::size_t position(const Axes& axes, const std::string& name) {
  return std::find_if(axes.begin(), axes.end(),
                      [&](const SweepAxis& axis) { return axis.name == name; }) -
         axes.begin();
}

/// The new axes take the place of any in `axes` that have their names.
void set_axes(Axes& axes, const std::string& kernel, const std::vector<std::string>& texts) {
  const auto types = axes_of_kernel(kernel);
  std::set<std::string> seen;
  for (const std::string& text : texts) {
    about("--axis " + quoted_text(text), [&] {
      const auto parts = split(text, "=");
      if (parts.size() != 2) throw UsageError("write it as NAME=VALUES, such as threads=64,128");
      const std::string name = lower_case(parts[0]);
      if (!seen.insert(name).second) throw UsageError("this axis is given twice");
      const std::size_t at = position(axes, name);
      axes.resize(std::max(axes.size(), at + 1));
      axes[at] = {name, parse_axis_values(look_up(types, name, "axis"), parts[1])};
    });
  }
}

Points custom_points(const std::string& name, const Indices& lengths) {
  Points points = look_up(custom_groups(), name, "custom group")(lengths);
  const auto in_range = [&](const Indices& point) {
    return std::equal(point.begin(), point.end(), lengths.begin(), lengths.end(), std::less<>());
  };
  if (points.empty() || !std::all_of(points.begin(), points.end(), in_range)) {
    throw UsageError(
        "the function must give one or more points, each with a valid index for every axis");
  }
  return points;
}

/// Multiplies groups, and remembers which axis each index of a point belongs to.
class Combiner {
 public:
  Combiner(const Axes& axes, double sigma, std::uint64_t seed)
      : axes_(&axes), sigma_(sigma), random_(seed) {}

  void add(const Group& group) {
    const auto parts = split(group.axes, ":");
    if (parts.size() != (group.kind == GroupKind::custom ? 2 : 1)) {
      throw UsageError("write a group as AXIS,AXIS, and a custom one as NAME:AXIS,AXIS");
    }
    Indices lengths;
    for (const std::string& name : split(lower_case(parts.back()), ","))
      lengths.push_back(take(name));
    points_ = multiply(points_, points_of(group.kind, parts.front(), lengths));
  }

  /// Each point's value on every axis, with the axes that are in no group multiplied in.
  std::vector<Fields> finish() {
    for (const SweepAxis& axis : *axes_) {
      if (!is_taken(position(*axes_, axis.name))) add({GroupKind::product, axis.name});
    }
    std::vector<Fields> result;
    for (const Indices& point : points_) {
      Fields& fields = result.emplace_back();
      for (std::size_t k = 0; k < point.size(); ++k) {
        const SweepAxis& axis = (*axes_)[taken_[k]];
        fields[axis.name] = axis.values[point[k]];
      }
    }
    return result;
  }

 private:
  [[nodiscard]] bool is_taken(std::size_t axis) const {
    return std::find(taken_.begin(), taken_.end(), axis) != taken_.end();
  }

  /// Returns the axis's length.
  std::size_t take(const std::string& name) {
    const std::size_t axis = position(*axes_, name);
    if (axis == axes_->size())
      throw UsageError(fmt::format("no --axis is named {}", quoted_text(name)));
    if (is_taken(axis)) throw UsageError(fmt::format("{} is in a group already", name));
    taken_.push_back(axis);
    return (*axes_)[axis].values.size();
  }

  Points points_of(GroupKind kind, const std::string& custom, const Indices& lengths) {
    if (kind == GroupKind::product) return product(lengths);
    if (kind == GroupKind::zip) return zip(lengths);
    if (kind == GroupKind::triangle) return triangle(lengths);
    if (kind == GroupKind::custom) return custom_points(custom, lengths);
    Points points{{}};
    for (const std::size_t length : lengths)
      points = multiply(points, gaussian(length, sigma_, random_));
    return points;
  }

  const Axes* axes_;
  double sigma_;
  Random random_;
  Indices taken_;
  Points points_{{}};
};

}  // namespace

Sweep make_sweep(const SweepRequest& request, std::uint64_t seed) {
  const SweepRequest preset =
      request.preset.empty() ? SweepRequest{} : look_up(sweep_presets(), request.preset, "preset");
  const std::string& kernel = request.kernel.empty() ? preset.kernel : request.kernel;
  Axes axes;
  set_axes(axes, kernel, preset.axes);
  set_axes(axes, kernel, request.axes);
  if (axes.empty()) throw UsageError("a sweep needs an --axis, such as --axis threads=64,128");

  Combiner combiner(axes, request.sigma, seed);
  for (const Group& group : request.groups.empty() ? preset.groups : request.groups) {
    about("the group " + quoted_text(group.axes), [&] { combiner.add(group); });
  }

  Sweep sweep;
  for (const SweepAxis& axis : axes) sweep.axes.push_back(axis.name);
  std::map<std::string, int> visits;
  for (const Fields& point : combiner.finish()) {
    std::string name;
    for (const std::string& axis : sweep.axes) {
      name += fmt::format("{}{}={}", name.empty() ? "" : ",", axis, point.at(axis));
    }
    Job job = about("the point " + quoted_text(name), [&] { return job_at(kernel, point); });
    // A sample can hit a point twice, and rows are matched by name.
    const int visit = ++visits[name];
    job.work.name = visit == 1 ? name : fmt::format("{},repeat={}", name, visit);
    sweep.jobs.push_back(std::move(job));
  }
  return sweep;
}

}  // namespace restride::bench
