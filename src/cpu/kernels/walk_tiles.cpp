// The walk for operands in different orders. Each tile is moved into a buffer in the
// destination's order and written out row by row, while the next one is prefetched. Tiles follow
// each other down the columns, so the source is read in a few long streams.
#include <new>

#include "core/scratch.hpp"
#include "cpu/kernels/tile_cursor.hpp"
#include "cpu/kernels/window.hpp"
#include "cpu/plan/grouping.hpp"

namespace restride::detail::cpu {
namespace {

struct PlacedTile {
  Window down;
  Window across;      ///< The columns that are buffered, which may start before the tile's own.
  std::int64_t left;  ///< The tile's own columns.
  std::int64_t right;
  Pointers corner;  ///< The cell where both windows start.
};

class TileWalk {
 public:
  explicit TileWalk(const Work& work)
      : work_(work),
        problem_(work.problem),
        plan_(work.blocking),
        groups_(plan_.grouping),
        dst_cell_(groups_.cell * problem_.dst_word),
        dense_(problem_.axes[0].stride[dst_operand] == problem_.dst_word),
        word_shift_(std::countr_zero(static_cast<unsigned>(problem_.dst_word))),
        state_{work.steps, strided_kernel(problem_)} {
    choose_shifts();
    std::byte* buffer = buffer_.data();
    for (int o = src_operand; o < problem_.operands(); ++o) {
      const Reorder reorder = plan_.reorder[o];
      if (reorder == Reorder::direct) continue;
      const std::int64_t row_bytes = (plan_.columns + most_shift_) * cell(o);
      pitch_[o] = plan_.joined ? row_bytes : padded_pitch(row_bytes);
      const int fields = reorder == Reorder::split ? plan_.rows : plan_.columns;
      fillers_[o] = reorder == Reorder::gather ? gather_kernel(cell(o))
                                               : work.kernels.buffer(reorder, cell(o), fields);
      buffers_[o] = buffer;
      buffer += round_up(plan_.rows * pitch_[o], line_bytes) + line_bytes;
      buffered_ += cell(o);
    }
  }

  void run(Range tiles) {
    TileCursor cursor(work_, tiles);
    PlacedTile* now = tiles_.data();
    PlacedTile* next = now + 1;
    for (place(*now, cursor); !cursor.done(); std::swap(now, next)) {
      ahead_.clear();
      cursor.advance();
      if (!cursor.done()) {
        place(*next, cursor);
        if (plan_.prefetch) list_lines(*next);
      }
      const std::int64_t buffered_bytes = buffered_ * now->across.count();
      state_.prefetcher = ahead_.spread_over(
          now->down.count() * (buffered_bytes + (now->right - now->left) * dst_cell_));
      if (!write_through(*now)) {
        fill_buffers(*now);
        write(*now);
      }
      state_.prefetcher.finish();
    }
    finish(work_, state_);
  }

 private:
  [[nodiscard]] int cell(int o) const { return groups_.cell * problem_.word(o); }

  /// A line cut between two tiles can't be streamed, and may be fought over by two threads. So each
  /// row's cuts move back to line boundaries. The alignments bound how many columns that takes.
  void choose_shifts() {
    shift_ =
        dense_ && plan_.columns < groups_.across.extent && (work_.streaming || plan_.threads > 1);
    const int alignment = row_alignment(problem_, groups_);
    aligned_rows_ = alignment == line_bytes;
    const int bits = alignment | plan_.columns * dst_cell_;
    const int common = bits & -bits;
    const int least = line_offset(work_.pointers[dst_operand]) & (common - 1);
    // A cut may not fall within a word.
    shift_ = shift_ && ((common | least) & (problem_.dst_word - 1)) == 0;
    if (!shift_) return;
    least_shift_ = least / dst_cell_;
    most_shift_ = ceil_div(least + line_bytes - common, dst_cell_);
  }

  void place(PlacedTile& tile, const TileCursor& cursor) const {
    const std::int64_t top = cursor.i() * plan_.rows;
    tile.down.place(problem_, groups_.down, top,
                    std::min<std::int64_t>(plan_.rows, groups_.down.extent - top));
    const std::int64_t extent = groups_.across.extent;
    tile.left = cursor.j() * plan_.columns;
    tile.right = std::min(tile.left + plan_.columns, extent);
    const std::int64_t first = std::max<std::int64_t>(tile.left - most_shift_, 0);
    const std::int64_t end = tile.right == extent ? extent : tile.right - least_shift_;
    tile.across.place(problem_, groups_.across, first, std::max<std::int64_t>(end - first, 1));
    tile.corner = work_.pointers + cursor.matrix() + tile.down.origin() + tile.across.origin();
  }

  /// Calls `visit(run)` for each stretch of the destination.
  template <class Visitor>
  void for_each_run(const PlacedTile& tile, const Visitor& visit) const {
    // Locals, since the visitor's stores could alias the members for all the compiler knows.
    const std::int64_t rows = tile.down.count();
    const std::int64_t first = tile.across.first();
    const std::int64_t start = (tile.left - first) * dst_cell_;
    const std::int64_t end = (tile.right - first) * dst_cell_;
    const int shift_start = shift_ && tile.left > 0 ? line_bytes - 1 : 0;
    const int shift_end = shift_ && tile.right < groups_.across.extent ? line_bytes - 1 : 0;
    const int word_shift = word_shift_;
    const std::int64_t src_word = problem_.src_word;
    const std::int64_t addend_word = problem_.addend_word;
    const Strides pitch = pitch_;
    const Pointers corner = tile.corner;
    const Pointers buffers = buffers_;
    const int addend = problem_.operands() - 1;
    const auto source = [&](int o, std::int64_t i) {
      return buffers[o] != nullptr ? buffers[o] + i * pitch[o]
                                   : corner[o] + tile.down.offsets(o)[i];
    };
    const std::int64_t* dst_offsets = tile.down.offsets(dst_operand);

    if (plan_.joined) {
      const std::int64_t period = problem_.axes[groups_.down.axes[0]].extent;
      for (std::int64_t i = 0, count = tile.down.ahead(); i < rows; i += count, count = period) {
        visit(Run{corner[dst_operand] + dst_offsets[i], source(src_operand, i), source(addend, i),
                  std::min(count, rows - i) * end});
      }
      return;
    }
    for (std::int64_t i = 0; i < rows; ++i) {
      std::byte* dst = corner[dst_operand] + dst_offsets[i];
      const std::int64_t from =
          std::max<std::int64_t>(start - (line_offset(dst + start) & shift_start), 0);
      const std::int64_t to = end - (line_offset(dst + end) & shift_end);
      const std::int64_t skip = from >> word_shift;
      if (to > from) {
        visit(Run{dst + from, source(src_operand, i) + skip * src_word,
                  source(addend, i) + skip * addend_word, to - from});
      }
    }
  }

  void list_lines(const PlacedTile& tile) {
    for (int o = src_operand; o < problem_.operands(); ++o) {
      if (buffers_[o] != nullptr) list_buffered_lines(tile, o);
    }
    if (!dense_) return;
    const bool add = problem_.operation.inputs == 2;
    const bool direct_a = buffers_[src_operand] == nullptr;
    const bool direct_b = add && buffers_[addend_operand] == nullptr;
    // Streamed rows need only their partial lines, and those only at the ends of a matrix's rows.
    const bool ragged = (tile.left == 0 || tile.right == groups_.across.extent) &&
                        !(plan_.joined && groups_.down.rank == 1);
    if (work_.streaming && !direct_a && !direct_b && !ragged) return;
    for_each_run(tile, [&](const Run& run) {
      const std::int64_t words = run.bytes >> word_shift_;
      if (direct_a) ahead_.add(run.a, words * problem_.src_word);
      if (direct_b) ahead_.add(run.b, words * problem_.addend_word);
      if (!work_.streaming) {
        if (run.dst != run.a && run.dst != run.b) ahead_.add(run.dst, run.bytes);
      } else if (ragged) {
        if (line_offset(run.dst) != 0) ahead_.add(run.dst, 1);
        if (line_offset(run.dst + run.bytes) != 0) ahead_.add(run.dst + run.bytes - 1, 1);
      }
    });
  }

  /// As the longest ranges that the tile nearly fills: all of it, columns that adjoin, or single
  /// columns. Anything sparser costs more to list than it gains.
  void list_buffered_lines(const PlacedTile& tile, int o) {
    constexpr std::int64_t sparseness = 4;
    const Window& across = tile.across;
    const std::byte* top = tile.corner[o] + tile.down.lowest(o);
    const std::int64_t column = tile.down.highest(o) - tile.down.lowest(o) + cell(o);
    const std::int64_t whole = across.highest(o) - across.lowest(o) + column;
    const std::int64_t used = tile.down.count() * cell(o);
    if (whole <= std::min(column, used * sparseness) * across.count() + line_bytes) {
      return ahead_.add(top + across.lowest(o), whole);
    }
    const Axis& axis = problem_.axes[groups_.across.axes[0]];
    if (groups_.across.rank > 0 && axis.stride[o] >= 0 && axis.stride[o] <= used &&
        column == used) {
      for (std::int64_t j = 0, count = across.ahead(); j < across.count();
           j += count, count = axis.extent) {
        ahead_.add(top + across.offsets(o)[j],
                   (std::min(count, across.count() - j) - 1) * axis.stride[o] + column);
      }
    } else if (column <= used * sparseness && used >= lane_bytes) {
      ahead_.add_each(top, {across.offsets(o), static_cast<std::size_t>(across.count())}, column);
    }
  }

  [[nodiscard]] TileMove move_of(const PlacedTile& tile, int o, std::byte* to) const {
    return {to,
            pitch_[o],
            tile.corner[o],
            tile.down.offsets(o),
            tile.across.offsets(o),
            tile.down.count(),
            tile.across.count(),
            cell(o)};
  }

  /// Does the whole tile if it can do without the buffer.
  bool write_through(const PlacedTile& tile) {
    std::byte* dst = tile.corner[dst_operand];
    const std::int64_t row_bytes = tile.across.count() * dst_cell_;
    if (!plan_.through || row_bytes < line_bytes || tile.down.count() * dst_cell_ < lane_bytes) {
      return false;
    }
    // Only with rows of whole lines is what is buffered the same as what is written.
    const bool whole_lines = aligned_rows_ && line_offset(dst) == 0 &&
                             row_bytes % line_bytes == 0 &&
                             (!shift_ || least_shift_ == most_shift_);
    if (!whole_lines && (work_.streaming || shift_)) return false;
    work_.kernels.through(dst_cell_, work_.streaming)(
        move_of(tile, src_operand, dst), tile.down.offsets(dst_operand), state_.prefetcher);
    return true;
  }

  void fill_buffers(const PlacedTile& tile) {
    for (int o = src_operand; o < problem_.operands(); ++o) {
      if (buffers_[o] == nullptr) continue;
      TileMove move = move_of(tile, o, buffers_[o]);
      if (overreads(tile, o)) {
        gather_kernel(cell(o))(move, state_.prefetcher);
        continue;
      }
      const std::int64_t last_row = move.rows - 1;
      bool upward = move.down[last_row] < 0;
      if (plan_.turned[o]) {
        const std::int64_t corner = move.across[move.columns - 1];
        for (std::int64_t j = 0; j < move.columns; ++j)
          turned_columns_[j] = move.across[move.columns - 1 - j] - corner;
        move.src += move.down[last_row] + corner;
        move.across = turned_columns_.data();
        upward = !upward;
      }
      if (upward && plan_.reorder[o] == Reorder::split) {
        // Each record has its fields last first.
        move.src -= last_row * cell(o);
        move.buffer += last_row * move.pitch;
        move.pitch = -move.pitch;
      }
      fillers_[o](move, state_.prefetcher);
      if (plan_.turned[o])
        work_.kernels.turn(buffers_[o], last_row * pitch_[o] + move.columns * cell(o), cell(o));
    }
  }

  /// Whether a whole lane from the top of each column would pass the end of the operand.
  [[nodiscard]] bool overreads(const PlacedTile& tile, int o) const {
    if (plan_.reorder[o] != Reorder::transpose || tile.down.count() * cell(o) >= lane_bytes) {
      return false;
    }
    const std::int64_t last =
        tile.corner[o] - work_.pointers[o] + tile.across.highest(o) + tile.down.lowest(o);
    return last + lane_bytes > problem_.lowest(o) + problem_.span(o);
  }

  void write(const PlacedTile& tile) {
    if (!dense_) return scatter(tile);
    std::array<Run, 64> runs;
    std::size_t count = 0;
    for_each_run(tile, [&](const Run& run) {
      runs[count++] = run;
      if (count == runs.size()) work_.steps.write({runs.data(), std::exchange(count, 0)}, state_);
    });
    work_.steps.write({runs.data(), count}, state_);
  }

  /// For a destination with gaps between its words. Cells are single words then.
  void scatter(const PlacedTile& tile) {
    const Axis row{tile.across.count(),
                   {problem_.axes[0].stride[dst_operand], cell(src_operand), cell(addend_operand)}};
    for_each_run(tile, [&](const Run& run) {
      state_.strided({run.dst, const_cast<std::byte*>(run.a), const_cast<std::byte*>(run.b)}, row,
                     {}, work_.steps);
      state_.prefetcher.advance(run.bytes);
    });
  }

  const Work& work_;
  const Problem& problem_;
  const Blocking& plan_;
  const Grouping& groups_;
  int dst_cell_;  ///< Bytes.
  bool dense_;
  int word_shift_;
  bool aligned_rows_ = false;
  bool shift_ = false;
  std::int64_t least_shift_ = 0;  ///< Columns.
  std::int64_t most_shift_ = 0;
  Strides pitch_{};
  std::int64_t buffered_ = 0;  ///< Bytes for each cell of a tile.
  Pointers buffers_{};         ///< Null for a source that is read directly.
  std::array<BufferKernel, max_operands> fillers_{};
  WriteState state_;
  std::array<PlacedTile, 2> tiles_;
  std::array<std::int64_t, max_side + spare_columns(1)> turned_columns_;
  PrefetchList<1024> ahead_;
  alignas(line_bytes) std::array<std::byte, buffer_bytes> buffer_;
};

}  // namespace

void walk_tiles(const Work& work, Range tiles) {
  static_assert(sizeof(TileWalk) <= thread_scratch_bytes &&
                std::is_trivially_destructible_v<TileWalk>);
  (new (thread_scratch()) TileWalk(work))->run(tiles);
}

}  // namespace restride::detail::cpu
