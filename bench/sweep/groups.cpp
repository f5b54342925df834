#include "sweep/groups.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "errors.hpp"
#include "sweep/axis.hpp"

namespace restride::bench {
namespace {

std::size_t common_length(const Indices& lengths) {
  if (std::adjacent_find(lengths.begin(), lengths.end(), std::not_equal_to<>()) != lengths.end()) {
    throw UsageError(
        fmt::format("the axes must have equal lengths, not {}", fmt::join(lengths, " and ")));
  }
  return lengths.front();
}

}  // namespace

Points product(const Indices& lengths) {
  Points points{{}};
  for (const std::size_t length : lengths) points = multiply(points, zip({length}));
  return points;
}

Points zip(const Indices& lengths) {
  Points points(common_length(lengths));
  for (std::size_t i = 0; i < points.size(); ++i) points[i].assign(lengths.size(), i);
  return points;
}

Points triangle(const Indices& lengths) {
  if (lengths.size() != 2)
    throw UsageError(fmt::format("it takes two axes, not {}", lengths.size()));
  const std::size_t n = common_length(lengths);
  require_few_points(static_cast<double>(n) * static_cast<double>(n + 1) / 2);
  Points points;
  for (std::size_t j = 0; j < n; ++j) {
    for (std::size_t i = j; i < n; ++i) points.push_back({i, j});
  }
  return points;
}

Points gaussian(std::size_t length, double sigma, Random& random) {
  const auto count = static_cast<double>(length);
  const double middle = (count - 1) / 2;
  Points points;
  // A draw that is out of range is thrown away, since moving it in would pile points on the ends.
  // For a curve wider than the axis that is nearly every draw, so there it goes the other way: a
  // draw within the range is kept with the curve's height as its chance.
  while (points.size() < length) {
    const bool wide = sigma > count;
    const double away = wide ? (random.uniform() - 0.5) * count : sigma * random.normal();
    if (wide && random.uniform() > std::exp(-away * away / (2 * sigma * sigma))) continue;
    const double index = std::round(middle + away);
    if (index >= 0 && index < count) points.push_back({static_cast<std::size_t>(index)});
  }
  return points;
}

Points multiply(const Points& left, const Points& right) {
  require_few_points(static_cast<double>(left.size()) * static_cast<double>(right.size()));
  Points points;
  for (const Indices& first : left) {
    for (const Indices& second : right) {
      Indices& joined = points.emplace_back(first);
      joined.insert(joined.end(), second.begin(), second.end());
    }
  }
  return points;
}

}  // namespace restride::bench
