// The ways to combine some axes into points. They see only indices, never values.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "input/random.hpp"

namespace restride::bench {

/// One index for each axis, or each axis's length.
using Indices = std::vector<std::size_t>;
using Points = std::vector<Indices>;

/// Every combination, with the last axis running fastest.
Points product(const Indices& lengths);

/// The first of each axis, then the second of each, and so on.
Points zip(const Indices& lengths);

/// The pairs (i, j) with i >= j.
Points triangle(const Indices& lengths);

/// As many draws as the axis has values, from a bell curve around its middle.
Points gaussian(std::size_t length, double sigma, Random& random);

/// Each point of `left` joined with each of `right`.
Points multiply(const Points& left, const Points& right);

/// A user's own way, from the axes' lengths to the points. It may throw `UsageError`.
using CustomGroup = Points (*)(const Indices& lengths);

/// By the names that --custom takes. They are defined in custom_groups.cpp.
const std::map<std::string, CustomGroup>& custom_groups();

}  // namespace restride::bench
