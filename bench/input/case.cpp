#include "input/case.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "errors.hpp"

namespace restride::bench {
namespace {

/// Leaves room to add up all of a case's buffers in 64 bits.
constexpr double max_bytes = 0x1p59;

std::int64_t product(const Extents& extents) {
  return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies<>());
}

std::int64_t element_bytes(const Layout& layout) {
  return static_cast<std::int64_t>(size_of(layout.dtype));
}

void check_size(const Case& checked, double factor) {
  for (const Layout& layout : checked.layouts) {
    double parent =
        std::accumulate(layout.alloc.begin(), layout.alloc.end(), 1.0, std::multiplies<>());
    double span = 1;
    for (std::size_t k = 0; k < layout.given_strides.size(); ++k) {
      span += std::fabs(static_cast<double>(layout.given_strides[k])) *
              static_cast<double>(layout.alloc[k]);
    }
    parent = std::max(parent, span) * std::max(factor, 1.0);
    if ((parent + static_cast<double>(layout.offset)) * element_bytes(layout) > max_bytes) {
      throw UsageError(fmt::format("the size of {} {}{} overflows: an array has at most 2^59 bytes",
                                   to_string(layout.dtype), fmt::join(layout.alloc, "x"),
                                   factor == 1 ? "" : fmt::format(" times {}", factor)));
    }
  }
}

/// A long extent keeps its remainder by 32, on which the alignment of its rows depends.
std::int64_t scaled_extent(std::int64_t extent, double factor) {
  constexpr std::int64_t period = 32;
  const std::int64_t wanted = std::max<std::int64_t>(std::llround(extent * factor), 1);
  if (wanted < 8 * period) return wanted;
  return wanted / period * period + extent % period;
}

/// Given strides follow the axes inside them, so that rows keep their gaps and windows their step.
void grow(Layout& layout, std::ptrdiff_t grown, std::int64_t growth) {
  if (!layout.given_strides.empty()) {
    std::int64_t reach = 0;
    std::int64_t new_reach = 0;
    for (const std::int64_t axis : order_of(layout.given_strides)) {
      std::int64_t& stride = layout.given_strides[axis];
      const std::int64_t size = std::abs(stride);
      const std::int64_t new_size = size + size / (reach + 1) * (new_reach - reach);
      reach += size * (layout.alloc[axis] - 1);
      new_reach += new_size * (layout.alloc[axis] - 1 + (axis == grown ? growth : 0));
      stride = stride < 0 ? -new_size : new_size;
    }
    layout.order = order_of(layout.given_strides);
  }
  layout.alloc[grown] += growth;
}

}  // namespace

std::string_view to_string(Operation operation) {
  if (operation == Operation::fill) return "fill";
  return operation == Operation::add ? "add" : "copy";
}

std::int64_t Layout::bytes() const {
  const Extents steps = strides();
  std::int64_t last = offset;
  for (std::size_t k = 0; k < steps.size(); ++k) last += (alloc[k] - 1) * std::abs(steps[k]);
  return (last + 1) * element_bytes(*this);
}

std::int64_t Layout::first_byte() const {
  const Extents steps = strides();
  std::int64_t first = offset;
  for (std::size_t k = 0; k < steps.size(); ++k)
    first += (steps[k] < 0 ? start[k] - (alloc[k] - 1) : start[k]) * steps[k];
  return first * element_bytes(*this);
}

Extents Layout::strides() const {
  Extents result = given_strides;
  if (result.empty()) {
    result.resize(order.size());
    std::int64_t stride = 1;
    for (const std::int64_t axis : order) {
      result[axis] = stride;
      stride *= alloc[axis];
    }
  }
  for (const std::int64_t axis : flip) result[axis] = -result[axis];
  return result;
}

Extents order_of(const Extents& strides) {
  Extents order(strides.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::int64_t a, std::int64_t b) {
    return std::abs(strides[a]) < std::abs(strides[b]);
  });
  return order;
}

Layout strided_layout(Dtype dtype, const Extents& shape, const Extents& strides) {
  return {.dtype = dtype,
          .order = order_of(strides),
          .alloc = shape,
          .start = Extents(shape.size()),
          .given_strides = strides};
}

std::int64_t Case::elements() const { return product(shape); }

std::int64_t Case::bytes_read() const {
  std::int64_t bytes = 0;
  for (const Layout& input : inputs()) bytes += elements() * element_bytes(input);
  return bytes;
}

std::int64_t Case::bytes_written() const { return elements() * element_bytes(dst()); }

bool Case::changes_order() const {
  return src().order != dst().order || layouts.back().order != dst().order;
}

bool Case::changes_type() const {
  return src().dtype != dst().dtype || layouts.back().dtype != dst().dtype;
}

Operands Case::operands() const {
  const auto array = [&](const Layout& layout) {
    Array made = make_array(nullptr, layout.dtype, layout.memory, shape, layout.strides());
    made.factor = layout.factor;
    made.conjugate = layout.conjugate;
    return made;
  };
  Operands result{array(dst()), array(src())};
  if (operation == Operation::add) result.addend = array(layouts[2]);
  if (operation == Operation::fill) result.value = value;
  return result;
}

void check_size(const Case& checked) { check_size(checked, 1); }

Case scaled(Case original, double factor) {
  check_size(original, factor);
  // Shrinking goes by halves of the longest axis, so that no axis collapses before the others.
  while (factor != 1) {
    const double step = std::max(factor, 0.5);
    const auto axis =
        std::max_element(original.shape.begin(), original.shape.end()) - original.shape.begin();
    const std::int64_t growth = scaled_extent(original.shape[axis], step) - original.shape[axis];
    original.shape[axis] += growth;
    for (Layout& layout : original.layouts) grow(layout, axis, growth);
    factor /= step;
  }
  return original;
}

std::string factor_text(std::complex<double> factor) {
  return factor.imag() == 0 ? fmt::format("{}", factor.real())
                            : fmt::format("{}{:+}i", factor.real(), factor.imag());
}

std::string describe(const Case& described) {
  const auto text = [&](const Layout& layout) {
    std::string words = layout.given_strides.empty()
                            ? fmt::format("{}", fmt::join(layout.order, " "))
                            : fmt::format("strides {}", fmt::join(layout.given_strides, " "));
    if (layout.dtype != described.src().dtype) words += fmt::format(" {}", to_string(layout.dtype));
    if (layout.alloc != described.shape)
      words += fmt::format(" in {}", fmt::join(layout.alloc, "x"));
    if (!layout.flip.empty()) words += fmt::format(" flipped on {}", fmt::join(layout.flip, " "));
    if (layout.conjugate) words += " conjugated";
    if (layout.factor != 1.0) words += " times " + factor_text(layout.factor);
    if (layout.first_byte() != 0) words += fmt::format(" at byte {}", layout.first_byte());
    if (layout.memory != Memory::device) words += fmt::format(" ({})", to_string(layout.memory));
    return words;
  };
  std::string inputs = described.operation == Operation::fill
                           ? fmt::format("value {}", described.value)
                           : text(described.src());
  if (described.operation == Operation::add) inputs += " + " + text(described.layouts[2]);
  return fmt::format("{} {}, {} to {}", to_string(described.src().dtype),
                     fmt::join(described.shape, "x"), inputs, text(described.dst()));
}

}  // namespace restride::bench
