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
    const double parent =
        std::accumulate(layout.alloc.begin(), layout.alloc.end(), factor, std::multiplies<>());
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

}  // namespace

std::string_view to_string(Operation operation) {
  return operation == Operation::add ? "add" : "copy";
}

std::int64_t Layout::bytes() const { return (offset + product(alloc)) * element_bytes(*this); }

std::int64_t Layout::first_byte() const {
  return std::inner_product(start.begin(), start.end(), strides().begin(), offset) *
         element_bytes(*this);
}

Extents Layout::strides() const {
  Extents result(order.size());
  std::int64_t stride = 1;
  for (const std::int64_t axis : order) {
    result[axis] = stride;
    stride *= alloc[axis];
  }
  return result;
}

std::int64_t Case::elements() const { return product(shape); }

std::int64_t Case::bytes_read() const {
  return elements() * element_bytes(src()) * (std::ssize(layouts) - 1);
}

std::int64_t Case::bytes_written() const { return elements() * element_bytes(dst()); }

bool Case::changes_order() const {
  return src().order != dst().order || layouts.back().order != dst().order;
}

Operands Case::operands() const {
  const auto array = [&](const Layout& layout) {
    return make_array(nullptr, layout.dtype, layout.memory, shape, layout.strides());
  };
  Operands result{array(dst()), array(src())};
  if (operation == Operation::add) result.addend = array(layouts[2]);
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
    for (Layout& layout : original.layouts) layout.alloc[axis] += growth;
    factor /= step;
  }
  return original;
}

std::string describe(const Case& described) {
  const auto text = [&](const Layout& layout) {
    std::string words = fmt::format("{}", fmt::join(layout.order, " "));
    if (layout.dtype != described.src().dtype) words += fmt::format(" {}", to_string(layout.dtype));
    if (layout.alloc != described.shape)
      words += fmt::format(" in {}", fmt::join(layout.alloc, "x"));
    if (layout.first_byte() != 0) words += fmt::format(" at byte {}", layout.first_byte());
    if (layout.memory != Memory::device) words += fmt::format(" ({})", to_string(layout.memory));
    return words;
  };
  std::string inputs = text(described.src());
  if (described.operation == Operation::add) inputs += " + " + text(described.layouts[2]);
  return fmt::format("{} {}, {} to {}", to_string(described.src().dtype),
                     fmt::join(described.shape, "x"), inputs, text(described.dst()));
}

}  // namespace restride::bench
