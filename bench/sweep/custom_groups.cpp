// Your own ways to combine axes. Write a function like the example, give it a name in the table
// below, rebuild, and use it as `restride-bench sweep ... --custom NAME:AXIS,AXIS`.
#include "sweep/groups.hpp"

namespace restride::bench {
namespace {

/// The middle point, then each axis varied alone with the others at their middles.
Points cross(const Indices& lengths) {
  Indices middle = lengths;
  for (std::size_t& index : middle) index /= 2;
  Points points{middle};
  for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
    for (std::size_t index = 0; index < lengths[axis]; ++index) {
      if (index != middle[axis]) points.emplace_back(middle)[axis] = index;
    }
  }
  return points;
}

}  // namespace

const std::map<std::string, CustomGroup>& custom_groups() {
  static const std::map<std::string, CustomGroup> groups{{"cross", cross}};
  return groups;
}

}  // namespace restride::bench
