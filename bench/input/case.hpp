// One benchmark case: what to compute, on arrays of which shapes and layouts.
#pragma once

#include <complex>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "operands.hpp"

namespace restride::bench {

enum class Operation { copy, add, fill };

std::string_view to_string(Operation operation);

using Extents = std::vector<std::int64_t>;

/// One operand: a box of the case's shape within a parent array, which is dense unless its
/// strides are given.
struct Layout {
  Dtype dtype = Dtype::f32;
  Extents order;                   ///< Axes, from fastest to slowest in memory.
  Extents alloc;                   ///< The parent's shape.
  Extents start;                   ///< The box's first index in the parent.
  std::int64_t offset = 0;         ///< Elements from an aligned address to the parent's lowest.
  Memory memory = Memory::device;  ///< `device` stands for wherever the run takes place.
  Extents given_strides = {};      ///< If there are any, the box is all of the parent.
  Extents flip = {};               ///< The axes along which the parent runs backwards.
  std::complex<double> factor = 1;
  bool conjugate = false;

  /// From the aligned address to the parent's end.
  [[nodiscard]] std::int64_t bytes() const;
  /// From the aligned address to the box's first element.
  [[nodiscard]] std::int64_t first_byte() const;
  [[nodiscard]] Extents strides() const;

  bool operator==(const Layout&) const = default;
};

struct Case {
  std::string name;
  Operation operation = Operation::copy;
  Extents shape;
  std::vector<Layout> layouts;  ///< The destination, then the inputs.
  double value = 1;             ///< Of a fill.

  [[nodiscard]] const Layout& dst() const { return layouts[0]; }
  /// A fill has no input, and gives its destination.
  [[nodiscard]] const Layout& src() const { return layouts[operation == Operation::fill ? 0 : 1]; }
  [[nodiscard]] std::span<const Layout> inputs() const {
    return {layouts.data() + 1, layouts.size() - 1};
  }

  [[nodiscard]] std::int64_t elements() const;
  [[nodiscard]] std::int64_t bytes_read() const;
  [[nodiscard]] std::int64_t bytes_written() const;

  [[nodiscard]] bool changes_order() const;
  [[nodiscard]] bool changes_type() const;
  [[nodiscard]] bool crosses_spaces() const { return dst().memory != src().memory; }

  /// The operands' types, extents and strides, without addresses.
  [[nodiscard]] Operands operands() const;

  bool operator==(const Case&) const = default;
};

/// The axes by the size of their strides, smallest first.
Extents order_of(const Extents& strides);

/// The operand of this shape that has these strides.
Layout strided_layout(Dtype dtype, const Extents& shape, const Extents& strides);

/// Throws `UsageError` if an array would be larger than any machine's address space.
void check_size(const Case& checked);

/// The case with about `factor` times the elements, and the same kind of alignment.
Case scaled(Case original, double factor);

/// Such as "-0.5" or "1+2i".
std::string factor_text(std::complex<double> factor);

/// Such as "f32 8192x8192, 0 1 to 1 0".
std::string describe(const Case& described);

}  // namespace restride::bench
