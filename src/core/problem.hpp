// The simplified form of a call, from which every kernel is planned.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "core/operation.hpp"

namespace restride::detail {

/// One more than an Array has, for the words within an element.
inline constexpr int max_axes = max_rank + 1;

/// The widest access, and the unit in which a GPU reads and writes memory.
inline constexpr int pack_bytes = 16;
inline constexpr int sector_bytes = 32;

/// A set of axes, one bit each.
using AxisSet = std::uint64_t;
constexpr AxisSet only(int axis) { return AxisSet{1} << axis; }
constexpr AxisSet first_axes(int count) { return only(count) - 1; }

struct Axis {
  std::int64_t extent = 1;
  std::array<std::int64_t, max_operands> stride{};  ///< In bytes.

  [[nodiscard]] std::int64_t pace(int operand) const { return std::abs(stride[operand]); }

  bool operator==(const Axis&) const = default;
};

/// A nest of loops over words. No axis has extent 1 unless it is the only one, no two axes can be
/// merged, and the axes are sorted by the destination's stride, which is positive, fastest first.
///
/// A word is the unit that kernels move. For a copy it is the largest power of two, up to 16 bytes,
/// that the addresses, the strides and the innermost run allow: it may be several elements or part
/// of one. Otherwise it is one number. Where the parts of complex numbers are treated alike, an
/// element is an innermost axis of two.
struct Problem {
  Operation operation;
  int dst_word = 1;  ///< Bytes.
  int src_word = 1;
  int addend_word = 1;
  int rank = 0;
  std::array<Axis, max_axes> axes{};
  std::array<int, max_operands> misalignment{};  ///< Each start address modulo `sector_bytes`.

  /// A problem may be part of a call. These are the bytes from the call's addresses to its own.
  std::array<std::int64_t, max_operands> origin{};

  [[nodiscard]] int operands() const { return operation.inputs + 1; }
  [[nodiscard]] bool moves_bits() const { return operation.form == Form::bits; }
  [[nodiscard]] int word(int operand) const {
    return operand == dst_operand ? dst_word : operand == src_operand ? src_word : addend_word;
  }

  /// Read and written.
  [[nodiscard]] int bytes_per_word() const {
    return dst_word + (operands() > 1 ? src_word : 0) + (operands() > 2 ? addend_word : 0);
  }

  /// Moves the start of every operand along an axis.
  void advance(const Axis& axis, std::int64_t steps) {
    for (int k = 0; k < max_operands; ++k) {
      origin[k] += steps * axis.stride[k];
      misalignment[k] =
          static_cast<int>((misalignment[k] + steps * axis.stride[k]) & (sector_bytes - 1));
    }
  }

  [[nodiscard]] std::int64_t words() const {
    std::int64_t count = 1;
    for (int k = 0; k < rank; ++k) count *= axes[k].extent;
    return count;
  }

  [[nodiscard]] std::int64_t bytes() const { return words() * bytes_per_word(); }

  /// From an operand's first word to the one of this number.
  [[nodiscard]] std::int64_t offset(int operand, std::int64_t number) const {
    std::int64_t bytes = 0;
    for (int k = 0; number > 0; number /= axes[k++].extent) {
      bytes += number % axes[k].extent * axes[k].stride[operand];
    }
    return bytes;
  }

  /// From an operand's first word to the lowest one in a block of these axes; zero or less.
  [[nodiscard]] std::int64_t lowest(int operand, AxisSet inner = ~AxisSet{0}) const {
    std::int64_t bytes = 0;
    for (int k = 0; k < rank; ++k) {
      if ((inner & only(k)) == 0) continue;
      bytes += (axes[k].extent - 1) * std::min<std::int64_t>(axes[k].stride[operand], 0);
    }
    return bytes;
  }

  /// Bytes from an operand's lowest word to the end of its highest.
  [[nodiscard]] std::int64_t span(int operand) const {
    std::int64_t bytes = word(operand);
    for (int k = 0; k < rank; ++k) bytes += (axes[k].extent - 1) * axes[k].pace(operand);
    return bytes;
  }

  /// The largest power of two, up to `most`, that divides the lowest address of every block made of
  /// the axes `inner`. Beyond a sector that is a guess, good for an array from an allocator.
  [[nodiscard]] int alignment(int operand, AxisSet inner, int most = sector_bytes) const {
    std::int64_t bits = most | (misalignment[operand] + lowest(operand, inner));
    for (int k = 0; k < rank; ++k) bits |= (inner & only(k)) != 0 ? 0 : axes[k].stride[operand];
    return static_cast<int>(bits & -bits);
  }

  /// Whether the first axis has no gaps in any operand.
  [[nodiscard]] bool dense_rows() const {
    for (int operand = 0; operand < operands(); ++operand) {
      if (axes[0].stride[operand] != word(operand)) return false;
    }
    return true;
  }

  [[nodiscard]] bool same_strides(int a, int b) const {
    for (int k = 0; k < rank; ++k) {
      if (axes[k].stride[a] != axes[k].stride[b]) return false;
    }
    return true;
  }
};

/// The operands' start addresses. Only the destination is written.
using Pointers = std::array<std::byte*, max_operands>;

}  // namespace restride::detail
