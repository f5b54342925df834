#include "cpu/kernels/tile_source.hpp"

namespace restride::detail::cpu {

std::byte* TileSource::reset(const Job& job, int operand, std::int64_t columns, std::byte* room) {
  const Blocking& plan = job.blocking;
  job_ = &job;
  operand_ = operand;
  cell_ = plan.grouping.cell * job.problem.word(operand);
  origin_ = job.pointers[operand];
  const Reorder reorder = plan.reorder[operand];
  if (reorder == Reorder::direct) return room;
  const auto fields =
      static_cast<int>(reorder == Reorder::split ? plan.grouping.sheet.extent : plan.columns);
  if (reorder != Reorder::gather) filler_ = job.kernels.buffer(reorder, cell_, fields);

  const std::int64_t lowest = job.problem.lowest(operand);
  const std::int64_t span = job.problem.span(operand);
  end_ = lowest + span;
  // A tiny source, as of a broadcast, is moved to where vectors can read past its end, which gains
  // 21% on a Zen 5.
  if (span + line_bytes <= std::ssize(tiny_copy_)) {
    std::memcpy(tiny_copy_.data(), origin_ + lowest, span);
    origin_ = tiny_copy_.data() - lowest;
    end_ += line_bytes;
  }
  buffer_ = room;
  pitch_ = plan.packed ? columns * cell_ : padded_pitch(columns * cell_);
  return room + round_up(plan.rows * pitch_, line_bytes) + line_bytes;
}

void TileSource::fill(const PlacedTile& tile, Prefetcher& prefetcher) {
  if (buffer_ == nullptr) return;
  const Blocking& plan = job_->blocking;
  TileMove move = tile.move_of(operand_, cell_, buffer_, pitch_);
  const std::int64_t sheet = plan.grouping.sheet.extent;
  const std::int64_t rows = move.rows;
  // A transposition reads a whole lane from each column, however few the rows.
  const bool overreads =
      plan.reorder[operand_] == Reorder::transpose &&
      (rows * cell_ < lane_bytes || sheet < plan.grouping.down.extent || is_triple(cell_)) &&
      !can_read_past(tile, lane_bytes);
  if (filler_ == nullptr || overreads) {
    return gatherer_.fill(job_->kernels, move, tile.down, tile.across,
                          can_read_past(tile, line_bytes), prefetcher);
  }
  // Rows are reversed one by one, wherever each lies.
  if (plan.reorder[operand_] == Reorder::reverse) return filler_(move, prefetcher);
  for (std::int64_t i = 0, end = sheet - tile.down.first() % sheet; i < rows;
       i = end, end += sheet) {
    move.rows = std::min(end, rows) - i;
    move.src = tile.corner[operand_] + move.down[i];
    move.buffer = buffer_ + i * pitch_;
    fill_sheet(move, move.down[i + move.rows - 1] - move.down[i], prefetcher);
  }
}

void TileSource::list_words(const PlacedTile& tile) {
  // Joined rows are written as one, so each needs its own offsets.
  const bool joined = job_->blocking.joined_rows > 1;
  const std::int64_t rows = joined ? tile.down.count() : 1;
  const std::int64_t columns = tile.across.count();
  const std::int64_t word = job_->problem.src_word;
  const std::int64_t cell = cell_;
  const std::int64_t* down = tile.down.offsets(operand_);
  const std::int64_t* across = tile.across.offsets(operand_);
  const std::tuple shape(joined ? tile.down.pattern() : Window::Pattern{}, rows,
                         tile.across.pattern(), columns);
  if (std::exchange(listed_, shape) == shape) return;
  auto* next = reinterpret_cast<std::int64_t*>(buffer_);
  for (std::int64_t i = 0; i < rows; ++i) {
    for (std::int64_t j = 0; j < columns; ++j) {
      const std::int64_t start = down[i] + across[j];
      *next++ = start;
      for (std::int64_t at = word; at < cell; at += word) *next++ = start + at;
    }
  }
}

std::array<SourceRows, 2> TileSource::listed_rows(const PlacedTile& tile) const {
  constexpr std::int64_t entry = sizeof(std::int64_t);
  const Blocking& plan = job_->blocking;
  const bool joined = plan.joined_rows > 1;
  return {
      SourceRows{tile.corner[operand_], joined ? nullptr : tile.down.offsets(operand_), 0, 0},
      SourceRows{buffer_, nullptr, joined ? entry * plan.columns * plan.grouping.cell : 0, entry}};
}

void TileSource::fill_sheet(TileMove move, std::int64_t bottom, Prefetcher& prefetcher) {
  const Blocking& plan = job_->blocking;
  std::byte* buffer = move.buffer;
  const std::int64_t last_row = move.rows - 1;
  const bool splits = plan.reorder[operand_] == Reorder::split;
  bool upward = bottom < 0;
  if (plan.turned[operand_]) {
    const std::int64_t corner = move.across[move.columns - 1];
    // Records to be split follow each other, and need no table.
    for (std::int64_t j = 0; !splits && j < move.columns; ++j)
      turned_columns_[j] = move.across[move.columns - 1 - j] - corner;
    move.src += bottom + corner;
    move.across = turned_columns_.data();
    upward = !upward;
  }
  if (upward && (splits || is_triple(cell_))) {
    // The source has the rows last first.
    move.src -= last_row * cell_;
    move.buffer += last_row * move.pitch;
    move.pitch = -move.pitch;
  }
  filler_(move, prefetcher);
  if (plan.turned[operand_])
    job_->kernels.turn(buffer, last_row * pitch_ + move.columns * cell_, cell_);
}

/// Whether the operand goes on for so many bytes after each of the tile's cells.
bool TileSource::can_read_past(const PlacedTile& tile, int bytes) const {
  const std::int64_t last =
      tile.corner[operand_] - origin_ + tile.across.highest(operand_) + tile.down.highest(operand_);
  return last + bytes + cell_ <= end_;
}

}  // namespace restride::detail::cpu
