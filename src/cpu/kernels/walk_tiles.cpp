// The walk for operands in different orders. Each tile is written out row by row, through a buffer
// in the destination's order if it needs one, while the next one is prefetched. Tiles follow each
// other down the columns, so the source is read in a few long streams.
#include <new>

#include "core/scratch.hpp"
#include "cpu/kernels/footprint.hpp"
#include "cpu/kernels/tile_source.hpp"
#include "cpu/plan/grouping.hpp"

namespace restride::detail::cpu {
namespace {

/// Goes down a band of a matrix's rows, then along the band, then to the next band or matrix.
class TileCursor {
 public:
  TileCursor(const Job& job, Range tiles)
      : down_(ceil_div(job.blocking.grouping.down.extent, job.blocking.rows)),
        across_(ceil_div(job.blocking.grouping.across.extent, job.blocking.columns)),
        band_(job.blocking.band),
        left_(tiles.end - tiles.first),
        matrix_(job.problem, job.blocking.grouping.outer, tiles.first / (down_ * across_)) {
    const std::int64_t in_matrix = tiles.first % (down_ * across_);
    start_band(in_matrix / (band_ * across_) * band_);
    const std::int64_t in_band = in_matrix - top_ * across_;
    i_ += in_band % (bottom_ - top_);
    j_ = in_band / (bottom_ - top_);
  }

  [[nodiscard]] bool done() const { return left_ == 0; }
  [[nodiscard]] std::int64_t i() const { return i_; }
  [[nodiscard]] std::int64_t j() const { return j_; }
  [[nodiscard]] const Strides& matrix() const { return matrix_.offset(); }

  void advance() {
    --left_;
    if (++i_ < bottom_) return;
    i_ = top_;
    if (++j_ < across_) return;
    j_ = 0;
    if (bottom_ == down_) matrix_.advance();
    start_band(bottom_ == down_ ? 0 : bottom_);
  }

 private:
  void start_band(std::int64_t top) {
    i_ = top_ = top;
    bottom_ = std::min(top + band_, down_);
  }

  // All in tiles.
  std::int64_t down_;
  std::int64_t across_;
  std::int64_t band_;
  std::int64_t left_;
  Odometer matrix_;
  std::int64_t top_ = 0;
  std::int64_t bottom_ = 0;
  std::int64_t i_ = 0;
  std::int64_t j_ = 0;
};

/// The stretches of the destination that a tile writes, each with its place in the sources.
class TileRuns {
 public:
  /// Most tiles have the runs of the one before at other addresses, so those are kept and moved.
  std::span<const Run> of(const Job& job, const PlacedTile& tile, const RowCuts& cuts,
                          const SourceRows& a, const SourceRows& b);

 private:
  /// All that the runs depend on, apart from where the operands' corners are.
  struct Key {
    Window::Pattern pattern;
    std::int64_t rows = 0;
    std::int64_t first_joined = 0;
    RowCuts cuts{};
    int line_offset = 0;

    bool operator==(const Key&) const = default;
  };

  void list(const Job& job, const PlacedTile& tile, SourceRows a, SourceRows b);

  Key key_;
  Run corners_;
  std::size_t count_ = 0;
  std::array<Run, max_side> runs_;
};

std::span<const Run> TileRuns::of(const Job& job, const PlacedTile& tile, const RowCuts& cuts,
                                  const SourceRows& a, const SourceRows& b) {
  const Run corners{tile.corner[dst_operand], a.start, b.start, 0};
  const std::int64_t period = job.blocking.joined_rows;
  const Key key{tile.down.pattern(), tile.down.count(), period > 1 ? tile.down.first() % period : 0,
                cuts, line_offset(corners.dst) & (cuts.start_shift | cuts.end_shift)};
  if (key != key_) {
    key_ = key;
    list(job, tile, a, b);
  } else if (corners.dst != corners_.dst) {
    const Strides way{corners.dst - corners_.dst, corners.a - corners_.a, corners.b - corners_.b};
    for (Run& run : std::span(runs_.data(), count_)) {
      run.dst += way[dst_operand];
      run.a += way[src_operand];
      run.b += way[addend_operand];
    }
  }
  corners_ = corners;
  return {runs_.data(), count_};
}

void TileRuns::list(const Job& job, const PlacedTile& tile, const SourceRows a,
                    const SourceRows b) {
  // Locals, since the stores could alias the members for all the compiler knows.
  const auto [pattern, rows, first_joined, cuts, offset] = key_;
  const int word_shift = std::countr_zero(static_cast<unsigned>(job.problem.dst_word));
  std::byte* corner = tile.corner[dst_operand];
  const std::int64_t* offsets = tile.down.offsets(dst_operand);
  Run* next = runs_.data();
  if (const std::int64_t period = job.blocking.joined_rows; period > 1) {
    for (std::int64_t i = 0, count = period - first_joined; i < rows; i += count, count = period)
      *next++ = {corner + offsets[i], a[i], b[i], std::min(count, rows - i) * cuts.end};
  } else {
    for (std::int64_t i = 0; i < rows; ++i) {
      std::byte* dst = corner + offsets[i];
      const std::int64_t from = cuts.from(dst);
      const std::int64_t to = cuts.to(dst);
      const std::int64_t skip = from >> word_shift;
      if (to > from) *next++ = {dst + from, a[i] + skip * a.word, b[i] + skip * b.word, to - from};
    }
  }
  count_ = next - runs_.data();
}

class TileWalk {
 public:
  explicit TileWalk(const Job& job) : job_(job) {
    choose_shifts();
    std::byte* room = buffer_.data();
    for (int o = src_operand; o < problem_.operands(); ++o) {
      TileSource& source = sources_[o - src_operand];
      room = source.reset(job, o, plan_.columns + most_shift_, room);
      pointers_[o] = source.origin();
      if (!lists_words_) buffered_ += source.buffered_cell();
    }
    if (plan_.prefetch) ahead_.reset(job);
  }

  void run(Range tiles) {
    TileCursor cursor(job_, tiles);
    PlacedTile* now = tiles_.data();
    PlacedTile* next = now + 1;
    for (place(*now, cursor); !cursor.done(); std::swap(now, next)) {
      cursor.advance();
      state_.prefetcher = {};
      if (!cursor.done()) {
        place(*next, cursor);
        const std::int64_t row_bytes =
            buffered_ * now->across.count() + (now->right - now->left) * dst_cell_;
        if (plan_.prefetch)
          state_.prefetcher = lines_of(*next).spread_over(now->down.count() * row_bytes);
      }
      if (!write_through(*now)) {
        for (int k = 0; k + 1 < problem_.operands(); ++k) sources_[k].fill(*now, state_.prefetcher);
        write(*now);
      }
      state_.prefetcher.finish();
    }
    finish(job_, state_);
  }

 private:
  [[nodiscard]] int cell(int o) const { return groups_.cell * problem_.word(o); }

  /// A line cut between two tiles can't be streamed, and may be fought over by two threads. So each
  /// row's cuts move back to line boundaries. The alignments bound how many columns that takes.
  void choose_shifts() {
    shift_ =
        dense_ && plan_.columns < groups_.across.extent && (job_.streaming || plan_.threads > 1);
    const int alignment = row_alignment(problem_, groups_);
    aligned_rows_ = alignment == line_bytes;
    const int common = lowest_bit(alignment | plan_.columns * dst_cell_);
    const int least = line_offset(job_.pointers[dst_operand]) & (common - 1);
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
    tile.corner = pointers_ + cursor.matrix() + tile.down.origin() + tile.across.origin();
  }

  [[nodiscard]] RowCuts cuts_of(const PlacedTile& tile) const {
    const std::int64_t first = tile.across.first();
    return {(tile.left - first) * dst_cell_, (tile.right - first) * dst_cell_,
            shift_ && tile.left > 0 ? line_bytes - 1 : 0,
            shift_ && tile.right < groups_.across.extent ? line_bytes - 1 : 0};
  }

  /// Without an addend, the source stands for both.
  [[nodiscard]] std::array<SourceRows, 2> source_rows(const PlacedTile& tile) const {
    if (lists_words_) return sources_[0].listed_rows(tile);
    return {sources_[0].rows(tile), sources_[problem_.operands() - 2].rows(tile)};
  }

  std::span<const Run> runs_of(const PlacedTile& tile) {
    const auto [a, b] = source_rows(tile);
    return runs_[&tile - tiles_.data()].of(job_, tile, cuts_of(tile), a, b);
  }

  const TileLines& lines_of(const PlacedTile& tile) {
    TileLines& lines = ahead_.of(tile);
    // Streamed rows need only their partial lines, and those only at the ends of a matrix's rows.
    // Fetching them gains nothing on a Zen 5, but a Xeon takes 40% longer over interiors without.
    const bool ragged = (tile.left == 0 || tile.right == groups_.across.extent) &&
                        plan_.joined_rows < groups_.down.extent;
    if (!dense_ || !job_.streaming || !ragged) return lines;
    for (const Run& run : runs_of(tile)) {
      if (line_offset(run.dst) != 0) lines.add(run.dst, 1);
      if (line_offset(run.dst + run.bytes) != 0) lines.add(run.dst + run.bytes - 1, 1);
    }
    return lines;
  }

  /// Does the whole tile if it can do without the buffer.
  bool write_through(const PlacedTile& tile) {
    if (lists_words_) {
      sources_[0].list_words(tile);
      job_.kernels.write_listed(problem_.dst_word, job_.streaming)(runs_of(tile), state_);
      return true;
    }
    std::byte* dst = tile.corner[dst_operand];
    const std::int64_t row_bytes = tile.across.count() * dst_cell_;
    if (!plan_.through || row_bytes < line_bytes ||
        tile.down.count() * dst_cell_ < through_lane(vector_bytes(plan_.isa), dst_cell_)) {
      return false;
    }
    // Only with rows of whole lines is what is buffered the same as what is written.
    const bool whole_lines = aligned_rows_ && line_offset(dst) == 0 &&
                             row_bytes % line_bytes == 0 &&
                             (!shift_ || least_shift_ == most_shift_);
    const ThroughKernel kernel =
        job_.kernels.through(dst_cell_, job_.streaming, whole_lines || !(job_.streaming || shift_));
    if (kernel == nullptr) return false;
    kernel(tile.move_of(src_operand, dst_cell_, dst, 0), tile.down.offsets(dst_operand),
           cuts_of(tile), state_.prefetcher);
    return true;
  }

  void write(const PlacedTile& tile) {
    if (!dense_) return scatter(tile);
    if (plan_.packed && plan_.joined_rows == 1 && !job_.streaming) return write_short_rows(tile);
    job_.steps.write(runs_of(tile), state_);
  }

  /// The operation takes many rows at once, while they still follow each other. Such tiles are 2.4
  /// times as fast on a Zen 5.
  void write_short_rows(const PlacedTile& tile) {
    const int row_bytes = plan_.columns * dst_cell_;
    const std::span offsets(tile.down.offsets(dst_operand), tile.down.count());
    const auto [a, b] = source_rows(tile);
    Steps::Buffer results;
    for (std::int64_t i = 0, rows = 0; i < std::ssize(offsets); i += rows) {
      rows = std::min(std::ssize(offsets) - i, std::ssize(results.bytes) / row_bytes);
      const std::byte* from = a[i];
      if (!problem_.moves_bits()) {
        const Run run{results.bytes.data(), from, b[i], rows * row_bytes};
        job_.steps.write({&run, 1}, state_);
        from = run.dst;
      }
      scatter_rows(tile.corner[dst_operand], offsets.subspan(i, rows), from, row_bytes,
                   state_.prefetcher);
    }
  }

  /// For a destination with gaps between its words. Cells are single words then.
  void scatter(const PlacedTile& tile) {
    const Axis row{tile.across.count(),
                   {problem_.axes[0].stride[dst_operand], cell(src_operand), cell(addend_operand)}};
    for (const Run& run : runs_of(tile)) {
      state_.strided({run.dst, const_cast<std::byte*>(run.a), const_cast<std::byte*>(run.b)}, row,
                     {}, job_.steps);
      state_.prefetcher.advance(run.bytes);
    }
  }

  const Job& job_;
  const Problem& problem_ = job_.problem;
  const Blocking& plan_ = job_.blocking;
  const Grouping& groups_ = plan_.grouping;
  Pointers pointers_ = job_.pointers;
  int dst_cell_ = cell(dst_operand);  ///< Bytes.
  bool dense_ = problem_.axes[0].stride[dst_operand] == problem_.dst_word;
  bool lists_words_ = plan_.through && plan_.reorder[src_operand] == Reorder::gather;
  bool aligned_rows_ = false;
  bool shift_ = false;
  std::int64_t least_shift_ = 0;  ///< Columns.
  std::int64_t most_shift_ = 0;
  std::int64_t buffered_ = 0;  ///< Bytes for each cell of a tile.
  WriteState state_{job_.steps, strided_kernel(problem_)};
  std::array<PlacedTile, 2> tiles_;
  std::array<TileRuns, 2> runs_;
  Lookahead ahead_;
  std::array<TileSource, max_operands - 1> sources_;
  alignas(line_bytes) std::array<std::byte, buffer_bytes> buffer_;
};

}  // namespace

void walk_tiles(const Job& job, Range tiles) {
  static_assert(sizeof(TileWalk) <= thread_scratch_bytes &&
                std::is_trivially_destructible_v<TileWalk>);
  (new (thread_scratch()) TileWalk(job))->run(tiles);
}

}  // namespace restride::detail::cpu
