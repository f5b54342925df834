#include "cpu/plan/tiling.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/text.hpp"
#include "cpu/plan/estimate.hpp"
#include "cpu/plan/grouping.hpp"
#include "cpu/plan/limits.hpp"

namespace restride::detail::cpu {
namespace {

// The sizes were measured on AMD Zen 3, and those for AVX-512 on Zen 4.

/// Scattered runs of this length come from memory nearly as fast as long ones.
constexpr std::int64_t src_run = 256;
constexpr std::int64_t dst_run = 256;

/// Rows that come from a buffer or a table are longer, since each takes a while to start.
constexpr std::int64_t long_dst_run = 512;

/// Misaligned rows are longer still, since each buffers up to a line that it doesn't write.
constexpr std::int64_t ragged_dst_run = 1024;

/// A tile of this size stays in the first-level cache, and hides the cost of placing it.
constexpr std::int64_t tile_bytes = 16 * kib;

/// A walk goes down this many rows at a time, so that even columns of bytes use up their pages.
constexpr std::int64_t band_rows = 4096;

/// The shape of most first-level caches.
constexpr std::int64_t way_bytes = 4 * kib;
constexpr std::int64_t cache_ways = 8;

/// Whether square blocks of such cells can be transposed in registers.
bool is_block_cell(std::int64_t bytes) {
  return bytes < lane_bytes && std::has_single_bit(static_cast<std::uint64_t>(bytes));
}

class Tiler {
 public:
  Tiler(const Problem& problem, Blocking& plan)
      : problem_(problem),
        plan_(plan),
        groups_(plan.grouping),
        dst_cell_(std::int64_t{groups_.cell} * problem.dst_word),
        src_cell_(std::int64_t{groups_.cell} * std::max(problem.src_word, problem.addend_word)),
        crossed_(crossed_source(problem, groups_.cell > 1 ? 1 : 0) != dst_operand) {}

  void choose(Tile forced, std::int64_t longest) {
    const Group& down = groups_.down;
    const Group& across = groups_.across;
    const std::int64_t sheet = groups_.sheet.extent;
    const std::int64_t cell = std::max(src_cell_, dst_cell_);
    const std::int64_t step =
        down.rank > 0 ? std::max(problem_.axes[down.axes[0]].pace(groups_.lead), src_cell_) : 1;
    const bool through = step == src_cell_ && can_go_through();
    const bool listed = has_wide_words() && (step != src_cell_ || !is_block_cell(src_cell_));
    // Long cells pass through the first-level cache beside their copies.
    std::int64_t bytes = cell >= line_bytes ? tile_bytes / 2 : tile_bytes;
    std::int64_t columns = ceil_div(row_bytes(through), dst_cell_);
    // Without a buffer, fewer and longer columns do best: memory serves a few streams fastest.
    std::int64_t column_bytes = through ? 2 * src_run : src_run;
    if (listed && crossed_) {
      bytes *= 2;
      columns = std::max<std::int64_t>(ceil_div(long_dst_run, dst_cell_), 4);
      column_bytes = bytes / columns;
    }
    std::int64_t rows = crossed_ ? std::min(ceil_div(column_bytes, step), groups_.near) : 1;
    // The tile is filled up along its rows, or else down its columns.
    columns = cut(across, std::max(columns, bytes / (rows * cell)), dst_cell_, longest);
    rows = cut(down, std::max(rows, bytes / (columns * cell)), src_cell_, longest);
    if (sheet < down.extent && rows > sheet) rows -= rows % sheet;
    if (forced.src > 0) rows = forced_side(forced.src, down);
    if (forced.dst > 0) columns = forced_side(forced.dst, across);

    while (!try_tile(rows, columns)) {
      const bool can_lower = forced.src == 0 && rows > 1;
      const bool can_narrow = forced.dst == 0 && columns > 1;
      if (!can_lower && !can_narrow) {
        fail("a tile of ", forced.src, " x ", forced.dst, " words of ", problem_.src_word,
             " bytes does not fit the blocked kernel's buffer of ", buffer_bytes, " bytes");
      }
      const bool tall = rows * (src_cell_ == 1 ? 2 : 1) >= columns;
      std::int64_t& side = can_lower && (!can_narrow || tall) ? rows : columns;
      side = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(side - 1)));
    }
  }

  bool try_tile(std::int64_t rows, std::int64_t columns) {
    set(std::min(rows, groups_.down.extent), std::min(columns, groups_.across.extent));
    return std::max(plan_.rows, plan_.columns) <= max_side && fits();
  }

 private:
  [[nodiscard]] std::int64_t row_bytes(bool through) const {
    const bool ragged = plan_.prefetch && row_alignment(problem_, groups_) != line_bytes;
    if (ragged) return ragged_dst_run / (through ? 2 : 1);
    if (through) return has_line_vectors() ? dst_run / 2 : dst_run;
    return plan_.prefetch ? long_dst_run : dst_run;
  }

  [[nodiscard]] bool has_line_vectors() const { return vector_bytes(plan_.isa) == line_bytes; }

  /// Whether a tile that is transposed might do without the buffer, whatever its size.
  [[nodiscard]] bool can_go_through() const {
    const bool ragged = plan_.streaming && row_alignment(problem_, groups_) != line_bytes;
    if (!copies_to_dense_rows() || !is_block_cell(src_cell_) || groups_.down.rank == 0 ||
        groups_.sheet.rank < groups_.down.rank) {
      return false;
    }
    const int lane = through_lane(vector_bytes(plan_.isa), static_cast<int>(src_cell_));
    if (groups_.down.extent * src_cell_ < lane) return false;
    if (has_line_vectors()) {
      // Only a buffer's rows can complete each other's partial lines.
      if (ragged && (src_cell_ == 1 || groups_.across.extent * dst_cell_ < ragged_dst_run / 2))
        return false;
      if (src_cell_ > 1) return true;
    } else {
      // Streaming half a line to several rows in turn is slow if they fall into the same sets.
      const std::int64_t pitch = problem_.axes[groups_.down.axes[0]].stride[dst_operand];
      if (ragged || src_cell_ == 1 || (plan_.streaming && pitch % (way_bytes / 2) == 0))
        return false;
    }
    // Each source line is read in four visits, and must survive in the first-level cache between
    // them. Columns a multiple of a way's size apart all compete for one set.
    std::int64_t rivals = 1;
    std::int64_t columns = dst_run / dst_cell_;
    for (int k = 0; k < groups_.across.rank && columns > 1; ++k) {
      const Axis& axis = problem_.axes[groups_.across.axes[k]];
      const std::int64_t sets = way_bytes / std::gcd(way_bytes, axis.stride[src_operand]);
      rivals *= ceil_div(std::min(axis.extent, columns), sets);
      columns = ceil_div(columns, axis.extent);
    }
    // Cached stores need ways too.
    return rivals <= (plan_.streaming ? cache_ways : cache_ways / 2);
  }

  /// A side near `wanted` that leaves no sliver at the end. If it can, it is whole cache lines, and
  /// whole turns of the group's short axes, so that one table of offsets serves every tile. Where
  /// it can't be both, rows keep to lines and columns to turns.
  [[nodiscard]] std::int64_t cut(const Group& group, std::int64_t wanted, std::int64_t cell,
                                 std::int64_t longest) const {
    wanted = std::min(wanted, longest);
    if (group.extent <= std::min(wanted + wanted / 2, longest)) return group.extent;
    const std::int64_t line = line_bytes / std::gcd<std::int64_t>(line_bytes, cell);
    std::int64_t period = longest_period(problem_, group, wanted);
    while (&group == &groups_.across && period > 1 && std::lcm(line, period) > wanted)
      period = longest_period(problem_, group, period - 1);
    const std::int64_t unit = std::lcm(line, period) <= wanted ? std::lcm(line, period) : period;
    const std::int64_t side =
        round_up(ceil_div(group.extent, ceil_div(group.extent, wanted)), unit);
    return std::min(side > longest ? side - unit : side, group.extent);
  }

  [[nodiscard]] std::int64_t forced_side(std::int64_t words, const Group& group) const {
    const std::int64_t cells = ceil_div(words, groups_.cell);
    if (cells > max_side) {
      fail("a tile side of ", words, " words is over the blocked kernel's limit of ",
           max_side * groups_.cell);
    }
    return std::min(cells, group.extent);
  }

  void set(std::int64_t rows, std::int64_t columns) {
    plan_.rows = static_cast<int>(rows);
    plan_.columns = static_cast<int>(columns);
    const std::int64_t bands = ceil_div(groups_.down.extent, band_rows);
    plan_.band = static_cast<int>(ceil_div(ceil_div(groups_.down.extent, bands), rows));
    // Sources in the destination's order are read in that order.
    if (!crossed_) plan_.band = 1;
    const bool whole = columns == groups_.across.extent &&
                       problem_.axes[0].stride[dst_operand] == problem_.dst_word;
    plan_.joined_rows = whole ? rows_that_follow(dst_operand, dst_cell_) : 1;
    plan_.packed = plan_.joined_rows > 1 || (whole && columns * dst_cell_ < line_bytes);
    for (int o = src_operand; o < problem_.operands(); ++o) choose_reorder(o);
    const Reorder reorder = plan_.reorder[src_operand];
    plan_.through = reorder == Reorder::transpose ? !plan_.turned[src_operand] && can_go_through()
                                                  : reorder == Reorder::gather && lists_words();
  }

  [[nodiscard]] bool copies_to_dense_rows() const {
    return problem_.moves_bits() && problem_.axes[0].stride[dst_operand] == problem_.dst_word;
  }

  /// Whether a line has so few words that fetching each beats moving cells through a buffer.
  [[nodiscard]] bool has_wide_words() const {
    const int word = problem_.dst_word;
    return copies_to_dense_rows() && (word >= 8 || (word == 4 && groups_.cell <= 4));
  }

  /// Whether a gather goes by a table of its words' offsets, which takes the buffer's place. Joined
  /// rows need an entry for each word of the tile.
  [[nodiscard]] bool lists_words() const {
    const bool joined = plan_.joined_rows > 1;
    const std::int64_t cells =
        joined ? plan_.rows * plan_.columns : plan_.columns + spare_columns(dst_cell_);
    if (cells * groups_.cell > max_listed_words || (plan_.packed && !joined)) return false;
    return has_wide_words() || (copies_to_dense_rows() && groups_.cell == 1 && !joined &&
                                !shuffles_pay(problem_, plan_, src_operand));
  }

  /// So many whole rows in turn each start where the one before ends.
  [[nodiscard]] std::int64_t rows_that_follow(int operand, std::int64_t cell) const {
    std::int64_t rows = 1;
    for (int k = 0; k < groups_.down.rank; ++k) {
      const Axis& axis = problem_.axes[groups_.down.axes[k]];
      if (axis.stride[operand] != rows * groups_.across.extent * cell) break;
      rows *= axis.extent;
    }
    return rows;
  }

  void choose_reorder(int o) {
    const Reorder reorder = plan_.reorder[o] = reorder_for(o);
    const Group& along = reorder == Reorder::split ? groups_.across : groups_.down;
    plan_.turned[o] =
        (reorder == Reorder::transpose || reorder == Reorder::split || reorder == Reorder::zip) &&
        problem_.axes[along.axes[0]].stride[o] < 0;
  }

  [[nodiscard]] Reorder reorder_for(int o) const {
    const std::int64_t cell = std::int64_t{groups_.cell} * problem_.word(o);
    const auto spaced = [&](const Group& group, std::int64_t step) {
      return evenly_spaced(problem_, group, o, step) || evenly_spaced(problem_, group, o, -step);
    };
    const std::int64_t written_together = !plan_.packed           ? 1
                                          : plan_.joined_rows > 1 ? plan_.joined_rows
                                                                  : groups_.down.extent;
    if (evenly_spaced(problem_, groups_.across, o, cell) &&
        rows_that_follow(o, cell) % written_together == 0) {
      return Reorder::direct;
    }
    const Group& sheet = groups_.sheet;
    if (!is_block_cell(cell)) return Reorder::gather;
    if (plan_.columns * cell >= line_bytes && evenly_spaced(problem_, groups_.across, o, -cell))
      return Reorder::reverse;
    const std::int64_t rows = std::min<std::int64_t>(plan_.rows, sheet.extent);
    if (rows == 1 || plan_.columns == 1 || !spaced(sheet, cell)) return Reorder::gather;
    // Records are moved a line at a time.
    if (plan_.columns <= max_fields && plan_.packed && rows * cell >= line_bytes)
      return Reorder::zip;
    if (rows <= max_fields && plan_.columns * cell >= line_bytes &&
        plan_.rows % sheet.extent == 0 && spaced(groups_.across, rows * cell))
      return Reorder::split;
    const bool shuffles = reorder_cycles(problem_, plan_, o, Reorder::gather) <
                          reorder_cycles(problem_, plan_, o, Reorder::transpose);
    return shuffles ? Reorder::gather : Reorder::transpose;
  }

  [[nodiscard]] bool fits() const {
    const bool whole = plan_.columns == groups_.across.extent;
    const std::int64_t columns = plan_.columns + (whole ? 0 : spare_columns(dst_cell_));
    const std::int64_t buffer =
        plan_.rows * padded_pitch(columns * src_cell_) + std::int64_t{2} * line_bytes;
    std::int64_t bytes = 0;
    for (int o = src_operand; o < problem_.operands(); ++o) {
      if (plan_.reorder[o] != Reorder::direct) bytes += buffer;
    }
    return bytes <= buffer_bytes;
  }

  const Problem& problem_;
  Blocking& plan_;
  const Grouping& groups_;
  std::int64_t dst_cell_;
  std::int64_t src_cell_;  ///< The larger of the inputs'.
  bool crossed_;           ///< Whether a source is in another order than the destination.
};

}  // namespace

void choose_tile(const Problem& problem, Blocking& plan, Tile forced) {
  // Long sides take long tables, which a small call must fill and a gather keep in the cache.
  Tiler tiler(problem, plan);
  tiler.choose(forced, plan.prefetch ? max_side : max_side / 2);
  if (std::max(plan.rows, plan.columns) > max_side / 2 &&
      std::ranges::count(plan.reorder, Reorder::gather) > 0)
    tiler.choose(forced, max_side / 2);
  // Columns too short for the widest vectors may still skip the buffer in narrower ones.
  if (plan.isa != Isa::avx512 || plan.through || plan.reorder[src_operand] != Reorder::transpose)
    return;
  Blocking narrower = plan;
  narrower.isa = Isa::avx2;
  if (try_tile(problem, narrower, plan.rows, plan.columns) && narrower.through) plan = narrower;
}

bool try_tile(const Problem& problem, Blocking& plan, std::int64_t rows, std::int64_t columns) {
  return Tiler(problem, plan).try_tile(rows, columns);
}

}  // namespace restride::detail::cpu
