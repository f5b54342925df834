// One benchmark case: what to compute, on arrays of which shapes and layouts.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "operands.hpp"

namespace restride::bench {

enum class Operation { copy, add };

std::string_view to_string(Operation operation);

using Extents = std::vector<std::int64_t>;

/// One operand: a box of the case's shape within a dense parent array.
struct Layout {
  Dtype dtype = Dtype::f32;
  Extents order;                   ///< Axes, from fastest to slowest in memory.
  Extents alloc;                   ///< The parent's shape.
  Extents start;                   ///< The box's first index in the parent.
  std::int64_t offset = 0;         ///< Elements between an aligned address and the parent.
  Memory memory = Memory::device;  ///< `device` stands for wherever the run takes place.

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
  std::vector<Layout> layouts;  ///< The destination, then the one or two inputs.

  [[nodiscard]] const Layout& dst() const { return layouts[0]; }
  [[nodiscard]] const Layout& src() const { return layouts[1]; }

  [[nodiscard]] std::int64_t elements() const;
  [[nodiscard]] std::int64_t bytes_read() const;
  [[nodiscard]] std::int64_t bytes_written() const;

  [[nodiscard]] bool changes_order() const;
  [[nodiscard]] bool changes_type() const { return dst().dtype != src().dtype; }
  [[nodiscard]] bool crosses_spaces() const { return dst().memory != src().memory; }

  /// The operands' types, extents and strides, without addresses.
  [[nodiscard]] Operands operands() const;

  bool operator==(const Case&) const = default;
};

/// Throws `UsageError` if an array would be larger than any machine's address space.
void check_size(const Case& checked);

/// The case with about `factor` times the elements, and the same kind of alignment.
Case scaled(Case original, double factor);

/// Such as "f32 8192x8192, 0 1 to 1 0".
std::string describe(const Case& described);

}  // namespace restride::bench
