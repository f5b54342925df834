// The kernel family for CPUs. It serves every Problem; docs/cpu.md explains how.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include <restride/options.hpp>

#include "core/geometry.hpp"
#include "cpu/plan/model.hpp"

namespace restride::detail {
namespace cpu {

enum class Walk : std::uint8_t {
  runs,     ///< Dense rows, or rows of one repeated word, in the destination's order.
  strided,  ///< Word by word, in the destination's order.
  cells,    ///< Short rows of a copy, each whole, in the same order.
  tiles,    ///< Through a buffer that stays in cache.
};

/// How a source's part of a tile gets into the destination's order.
enum class Reorder : std::uint8_t {
  direct,     ///< It is in that order already, and needs no buffer.
  transpose,  ///< Square blocks, in registers.
  split,      ///< Short records into a row for each field.
  zip,        ///< A few rows into short records.
  gather,     ///< Cell by cell, or by byte shuffles.
  reverse,    ///< Rows that run backward.
};

/// Cuts a Problem into matrices of cells, whose rows are runs of the destination and whose columns
/// are runs of a source.
struct Grouping {
  int cell = 1;  ///< Words that stay together: a short fastest axis that all operands share.
  int lead = src_operand;  ///< The source that `down` follows.
  AxisList across;         ///< Along a row.
  AxisList down;           ///< Along a column.
  AxisList sheet;          ///< The start of `down`, as far as it is evenly spaced.
  std::int64_t near = 1;   ///< The start of `down` that stays within the source's runs and lines.
  AxisList outer;          ///< From matrix to matrix.

  [[nodiscard]] int first_axis() const { return cell > 1 ? 1 : 0; }
  [[nodiscard]] std::int64_t cell_bytes(const Problem& problem, int operand = dst_operand) const {
    return std::int64_t{cell} * problem.word(operand);
  }
};

}  // namespace cpu

struct Blocking {
  const cpu::CpuModel* model = nullptr;  ///< That it was planned for.
  cpu::Walk walk = cpu::Walk::runs;
  cpu::Isa isa = cpu::Isa::portable;
  bool streaming = false;  ///< Whether stores bypass the cache.
  bool prefetch = false;
  int threads = 1;

  // The rest is for `Walk::tiles`.
  cpu::Grouping grouping;
  int rows = 0;  ///< Of a tile, in cells.
  int columns = 0;
  int band = 1;                  ///< The tiles that a walk goes down before it moves across.
  std::int64_t joined_rows = 1;  ///< So many follow each other in the destination.
  bool packed = false;   ///< Whether rows follow each other in the buffer: joined or short ones.
  bool through = false;  ///< Whether tiles that can skip the buffer do.
  std::array<cpu::Reorder, max_operands> reorder{};
  /// The source runs backward, so its tile is reordered from the far corner and then turned round.
  std::array<bool, max_operands> turned{};
};

/// `forced` is in words; a side left at zero is chosen. Throws `Error` for an impossible tile.
/// `parts` is as in a `Request`.
Blocking plan_blocking(const Problem& problem, int threads, Tile forced, std::int64_t parts = 1,
                       const cpu::CpuModel& model = cpu::this_cpu());

/// In words; zeros for a plan without tiles.
Tile tile_of(const Blocking& blocking);
std::string to_string(const Blocking& blocking);

/// The plans worth timing, the default one first.
std::vector<Blocking> blocking_candidates(const Problem& problem, int threads);

}  // namespace restride::detail
