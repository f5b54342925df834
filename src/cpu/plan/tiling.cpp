// Fits tiles to a plan's grouping.
#include "cpu/plan/tiling.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/text.hpp"
#include "cpu/plan/grouping.hpp"

namespace restride::detail::cpu {
namespace {

class Tiler {
 public:
  Tiler(const Problem& problem, Blocking& plan) : problem_(problem), plan_(plan) {}

  void choose(Tile forced, std::int64_t longest) {
    const AxisList& down = groups_.down;
    const AxisList& across = groups_.across;
    const std::int64_t sheet = groups_.sheet.extent;
    const std::int64_t cell = std::max(src_cell_, dst_cell_);
    const std::int64_t step =
        down.rank > 0 ? std::max(problem_.axes[down[0]].pace(groups_.lead), src_cell_) : 1;
    const bool through = step == src_cell_ && can_go_through(problem_, plan_);
    const bool listed =
        has_wide_words(problem_, groups_) && (step != src_cell_ || !is_block_cell(src_cell_));
    std::int64_t bytes = cpu_.tile_bytes;
    std::int64_t columns = ceil_div(row_bytes(through), dst_cell_);
    // Without a buffer, fewer and longer columns do best: memory serves a few streams fastest.
    std::int64_t column_bytes = through ? 2 * cpu_.src_run : cpu_.src_run;
    // A table's rows take longer to start. Attention heads of halves gain 30% on a Zen 5.
    if (listed && crossed_) {
      bytes *= 2;
      columns = std::max<std::int64_t>(ceil_div(cpu_.buffered_dst_run, dst_cell_), 4);
      column_bytes = bytes / columns;
    }
    if (suits_narrow_tiles(step)) {
      columns = std::max(ceil_div(line_bytes, dst_cell_), cpu_.narrow_columns);
      column_bytes = cpu_.narrow_rows * step;
      bytes = cpu_.narrow_rows * columns * cell;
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
  /// Columns with long steps come from memory faster if a tile has few of them, and long ones: by
  /// 16% on a Zen 5. But such tiles would cut the lines of ragged rows, gain nothing on adds or
  /// wide cells, and lose where the rows have the source's fastest axis and use the columns' gaps.
  [[nodiscard]] bool suits_narrow_tiles(std::int64_t step) const {
    return step >= cpu_.narrow_step && crossed_ && plan_.prefetch &&
           copies_to_dense_rows(problem_) && src_cell_ <= 8 &&
           groups_.sheet.extent >= cpu_.narrow_rows &&
           row_alignment(problem_, groups_) == line_bytes &&
           groups_.down[0] == fastest_axis(problem_, groups_.lead, groups_.first_axis());
  }

  [[nodiscard]] std::int64_t row_bytes(bool through) const {
    const bool ragged = plan_.prefetch && row_alignment(problem_, groups_) != line_bytes;
    if (ragged) return cpu_.ragged_dst_run / (through ? 2 : 1);
    if (through) return vector_bytes(plan_.isa) == line_bytes ? cpu_.dst_run / 2 : cpu_.dst_run;
    return plan_.prefetch ? cpu_.buffered_dst_run : cpu_.dst_run;
  }

  /// A side near `wanted` that leaves no sliver at the end. If it can, it is whole cache lines, and
  /// whole turns of the group's short axes, so that one table of offsets serves every tile. Where
  /// it can't be both, rows keep to lines and columns to turns.
  [[nodiscard]] std::int64_t cut(const AxisList& group, std::int64_t wanted, std::int64_t cell,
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

  [[nodiscard]] std::int64_t forced_side(std::int64_t words, const AxisList& group) const {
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
    const std::int64_t bands = ceil_div(groups_.down.extent, cpu_.band_rows);
    plan_.band = static_cast<int>(ceil_div(ceil_div(groups_.down.extent, bands), rows));
    // Sources in the destination's order are read in that order.
    if (!crossed_) plan_.band = 1;
    choose_reorders(problem_, plan_);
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
  const CpuModel& cpu_ = *plan_.model;
  const Grouping& groups_ = plan_.grouping;
  std::int64_t dst_cell_ = groups_.cell_bytes(problem_);
  /// The larger of the inputs'.
  std::int64_t src_cell_ =
      std::int64_t{groups_.cell} * std::max(problem_.src_word, problem_.addend_word);
  /// Whether a source is in another order than the destination.
  bool crossed_ = crossed_source(problem_, groups_.first_axis()) != dst_operand;
};

}  // namespace

void choose_tile(const Problem& problem, Blocking& plan, Tile forced) {
  // Long sides take long tables, which a small call must fill and a gather keep in the cache.
  // Otherwise they gain 7% on a Zen 5, and up to 20% on the pixels of images.
  Tiler tiler(problem, plan);
  tiler.choose(forced, plan.prefetch ? max_side : max_side / 2);
  if (std::max(plan.rows, plan.columns) > max_side / 2 &&
      std::ranges::count(plan.reorder, Reorder::gather) > 0)
    tiler.choose(forced, max_side / 2);
  // Columns too short for the widest vectors may still skip the buffer in narrower ones, which
  // gains 16% on a Zen 5.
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
