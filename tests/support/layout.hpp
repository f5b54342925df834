// Where the elements of a test's array lie in its allocation, and generators of such layouts.
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <vector>

#include <restride/array.hpp>

#include "support/random.hpp"

namespace restride::test {

using Extents = std::vector<std::int64_t>;
/// Axis numbers, slowest first.
using Order = std::vector<int>;

struct Element {
  Dtype dtype;
  std::int64_t size;

  Element(Dtype type) : dtype(type), size(static_cast<std::int64_t>(size_of(type))) {}
  explicit Element(std::int64_t bytes) : dtype(Dtype::opaque), size(bytes) {}
};

/// One type of each size that the kernels move whole.
inline constexpr std::array word_types{Dtype::u8, Dtype::f16, Dtype::f32, Dtype::f64, Dtype::c128};
inline constexpr std::array real_types{Dtype::f16, Dtype::bf16, Dtype::f32, Dtype::f64};
inline constexpr std::array add_types{Dtype::f16, Dtype::bf16, Dtype::f32, Dtype::f64,
                                      Dtype::i32, Dtype::i64,  Dtype::c64, Dtype::c128};
inline constexpr std::array number_types{Dtype::boolean, Dtype::u8,  Dtype::i8,   Dtype::u16,
                                         Dtype::i16,     Dtype::u32, Dtype::i32,  Dtype::u64,
                                         Dtype::i64,     Dtype::f16, Dtype::bf16, Dtype::f32,
                                         Dtype::f64,     Dtype::c64, Dtype::c128};

struct Layout {
  Element element;
  Extents extents;
  Extents strides;         ///< In units.
  std::int64_t start = 0;  ///< Bytes from the allocation's start to the first element.
  std::int64_t unit = element.size;
  std::complex<double> factor = 1;
  bool conjugate = false;
  bool has_factor = false;

  [[nodiscard]] int rank() const { return static_cast<int>(extents.size()); }
  [[nodiscard]] std::int64_t count() const;
  /// Bytes from the allocation's start to the end of the highest element.
  [[nodiscard]] std::int64_t end() const;

  [[nodiscard]] Layout shifted(std::int64_t elements) const;
  /// Keeps `first` up to but not including `last` along one axis.
  [[nodiscard]] Layout slice(int axis, std::int64_t first, std::int64_t last) const;
  [[nodiscard]] Layout flipped(int axis) const;
  [[nodiscard]] Layout scaled(std::complex<double> by) const;
  /// As NumPy's `transpose`.
  [[nodiscard]] Layout transposed(const Order& axes) const;
  [[nodiscard]] Array at(std::byte* allocation, Memory memory) const;
};

std::ostream& operator<<(std::ostream& out, const Layout& layout);

Order identity(int rank);
Layout dense(Element element, const Extents& extents, const Order& order);
Layout right(Element element, const Extents& extents);
Layout left(Element element, const Extents& extents);

Order random_order(Random& random, int rank);

/// About `count` elements in all, often very unequally shared between the axes, and often at or
/// next to the powers of two where tiles end.
Extents random_extents(Random& random, int rank, std::int64_t count);

/// Dense, padded or with a step along the fastest axis, and often misaligned. A source may also be
/// broadcast along an axis.
Layout random_destination(Random& random, Element element, const Extents& extents,
                          const Order& order);
Layout random_source(Random& random, Element element, const Extents& extents, const Order& order);

/// Calls `visit` with the byte offset of each element in each of the layouts, which have the same
/// extents.
template <std::size_t count, class Visit>
void for_each_element(const std::array<const Layout*, count>& layouts, const Visit& visit) {
  const Extents& extents = layouts[0]->extents;
  Extents index(extents.size(), 0);
  std::array<std::int64_t, count> offsets{};
  for (std::size_t k = 0; k < count; ++k) offsets[k] = layouts[k]->start;
  const auto advance = [&](int axis, std::int64_t steps) {
    index[axis] += steps;
    for (std::size_t k = 0; k < count; ++k) {
      offsets[k] += steps * layouts[k]->strides[axis] * layouts[k]->unit;
    }
  };
  for (std::int64_t remaining = layouts[0]->count(); remaining > 0; --remaining) {
    visit(offsets);
    int axis = static_cast<int>(extents.size()) - 1;
    for (; axis >= 0 && index[axis] + 1 == extents[axis]; --axis) advance(axis, -index[axis]);
    if (axis >= 0) advance(axis, 1);
  }
}

}  // namespace restride::test
