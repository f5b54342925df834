#include "batch/parameters.hpp"

#include <algorithm>
#include <iomanip>

#include "core/strides.hpp"
#include "core/text.hpp"
#include "core/validate.hpp"

namespace restride::detail {
namespace {

std::string named(const char* kind, std::size_t number, const std::string& label) {
  return label.empty() ? text(kind, ' ', number)
                       : text(kind, ' ', number, " (", std::quoted(label), ')');
}

std::string label_of(const Array& /*array*/) { return {}; }
std::string label_of(const Argument& argument) { return argument.label(); }

/// Each element once, along axes that are sorted from the fastest.
ElementSet distinct_elements(const Array& array) {
  const ElementSet all(array);
  std::vector steps(all.steps.begin(), all.steps.begin() + all.rank);
  std::erase_if(steps, [](const ElementSet::Step& step) { return step.stride == 0; });
  std::ranges::sort(steps, {}, &ElementSet::Step::stride);
  return {all.lowest, all.element, steps};
}

/// For each axis of a nested set, the bytes from the end of one of its steps to the start of the
/// next.
std::vector<ElementSet> gaps_of(ElementSet set) {
  std::vector<ElementSet> gaps;
  std::int64_t faster = set.element;
  for (int k = 0; k < set.rank; ++k) {
    const auto [stride, most] = set.steps[k];
    --set.steps[k].most;
    if (stride > faster)
      gaps.emplace_back(set.lowest + faster, stride - faster,
                        std::span(set.steps).subspan(k, set.rank - k));
    faster += stride * most;
  }
  return gaps;
}

}  // namespace

Parameters::Parameters(std::span<const Parameter> given) {
  if (given.size() > max_parameters)
    fail("there are ", given.size(), " parameters; the limit is ", max_parameters);
  for (const Parameter& parameter : given) {
    const std::string name = named("parameter", list_.size(), parameter.label);
    check_array(parameter, name.c_str());
    if (is_scaled(parameter)) fail(name, " is scaled or conjugated, which only an operand can be");
    Known& known = list_.emplace_back(Known{parameter});
    if (is_empty(parameter)) continue;
    if (parameter.data == nullptr) fail(name, " is a null pointer");
    const ElementSet elements = distinct_elements(parameter);
    if (!elements.nested())
      fail(name, " has axes that interleave: strides ", strides_of(parameter));
    known.range = Range(elements);
    known.gaps = gaps_of(elements);
    for (std::size_t k = 0; k + 1 < list_.size(); ++k) {
      if (list_[k].range.meets(known.range) && overlap(list_[k].parameter, elements) != Overlap::no)
        fail(named("parameter", k, list_[k].parameter.label), " and ", name, " overlap");
    }
  }
}

std::uint8_t Parameters::find(const Array& operand) const {
  if (list_.empty()) return stays;
  const ElementSet elements(operand);
  const Range range(elements);
  const auto meets = [&](const ElementSet& other) {
    return overlap(elements, other) != Overlap::no;
  };
  for (std::size_t k = 0; k < list_.size(); ++k) {
    const Known& known = list_[k];
    if (!known.range.meets(range)) continue;
    const bool within = known.range.begin <= range.begin && range.end <= known.range.end;
    if (within && std::ranges::none_of(known.gaps, meets)) return static_cast<std::uint8_t>(k + 1);
    if (meets(known.parameter))
      fail("an operand lies only in part in ", named("parameter", k, known.parameter.label));
  }
  return stays;
}

void Parameters::use(std::uint8_t found, const ElementSet& elements, bool written) {
  if (found != stays) {
    list_[found - 1].written |= written;
  } else if (!list_.empty()) {
    const auto steps = std::span(elements.steps).first(elements.rank);
    fixed_.at(written).push_back(
        {Range(elements), 0, elements.element, {steps.begin(), steps.end()}});
  }
}

void Parameters::finish() {
  for (std::vector<Fixed>& all : fixed_) {
    std::ranges::sort(all, {}, [](const Fixed& fixed) { return fixed.range.begin; });
    std::uintptr_t reach = 0;
    for (Fixed& fixed : all) fixed.reach = reach = std::max(reach, fixed.range.end);
  }
}

bool Parameters::meets_fixed(const Known& known, const Array& argument, std::int64_t shift) const {
  if (known.cleared.has(shift)) return false;
  for (const std::vector<Fixed>& all : std::span(fixed_).last(known.written ? 2 : 1)) {
    auto fixed = std::ranges::upper_bound(all, known.range.begin + shift, {}, &Fixed::reach);
    for (; fixed != all.end() && fixed->range.begin < known.range.end + shift; ++fixed) {
      if (overlap(argument, {fixed->range.begin, fixed->element, fixed->steps}) != Overlap::no)
        return true;
    }
  }
  known.cleared.add(shift);
  return false;
}

template <class Item>
Shifts Parameters::shifts_for(std::span<const Item> arguments) const {
  if (arguments.size() != list_.size()) {
    fail("the plan has ", list_.size(), " parameters, but was given ", arguments.size(),
         " arguments");
  }
  const auto name = [&](std::size_t k) { return named("argument", k, label_of(arguments[k])); };
  Shifts shifts;
  for (std::size_t k = 0; k < list_.size(); ++k) {
    const Known& known = list_[k];
    const Array& given = arguments[k];
    if (given.stride_unit != known.parameter.stride_unit || !is_like(given, known.parameter)) {
      check_array(given, name(k).c_str());
      if (!is_like(given, known.parameter)) refuse_unlike(given, known.parameter, name(k));
    }
    if (known.range.end == 0) continue;
    if (given.memory != known.parameter.memory) {
      fail(name(k), " is in ", to_string(given.memory), " memory, but its parameter in ",
           to_string(known.parameter.memory));
    }
    if (given.data == nullptr) fail(name(k), " is a null pointer");
    if (is_scaled(given)) fail(name(k), " is scaled or conjugated, which only an operand can be");
    if (known.written && given.read_only) fail(name(k), " is read-only");

    const std::int64_t shift = shifts.of[k + 1] =
        static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(given.data) -
                                  reinterpret_cast<std::uintptr_t>(known.parameter.data));
    shifts.bits |= shift;
    if (meets_fixed(known, given, shift))
      fail(name(k), " overlaps a fixed operand, and one of them is written");
    for (std::size_t j = 0; j < k; ++j) {
      const std::int64_t apart = shift - shifts.of[j + 1];
      if (known.range.meets(list_[j].range, apart) && (known.written || list_[j].written) &&
          apart != 0 && overlap(given, arguments[j]) != Overlap::no) {
        fail(name(j), " and ", name(k), " overlap, and one of them is written");
      }
    }
  }
  return shifts;
}

template Shifts Parameters::shifts_for(std::span<const Array> arguments) const;
template Shifts Parameters::shifts_for(std::span<const Argument> arguments) const;

}  // namespace restride::detail
