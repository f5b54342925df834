// One input of a tiled walk, and the buffer in which its tiles take the destination's order.
#pragma once

#include <tuple>

#include "cpu/kernels/gatherer.hpp"
#include "cpu/kernels/window.hpp"

namespace restride::detail::cpu {

/// Where a tile's rows lie, once it is filled.
struct SourceRows {
  const std::byte* start;
  const std::int64_t* offsets;  ///< Null in a buffer.
  std::int64_t pitch;
  std::int64_t word;

  const std::byte* operator[](std::int64_t i) const {
    return start + (offsets != nullptr ? offsets[i] : i * pitch);
  }
};

class TileSource {
 public:
  /// Takes what it needs for rows of `columns` cells from the start of `room`, and gives the rest.
  std::byte* reset(const Job& job, int operand, std::int64_t columns, std::byte* room);

  /// Stands for the operand's pointer.
  [[nodiscard]] std::byte* origin() const { return origin_; }
  [[nodiscard]] int buffered_cell() const { return buffer_ != nullptr ? cell_ : 0; }

  void fill(const PlacedTile& tile, Prefetcher& prefetcher);

  [[nodiscard]] SourceRows rows(const PlacedTile& tile) const {
    const int word = job_->problem.word(operand_);
    if (buffer_ != nullptr) return {buffer_, nullptr, pitch_, word};
    return {tile.corner[operand_], tile.down.offsets(operand_), 0, word};
  }

  /// In place of `fill`: puts each word's offset into the buffer, unless it is there already.
  void list_words(const PlacedTile& tile);

  /// In place of `rows`: where each row's offsets count from, and the rows of their table.
  [[nodiscard]] std::array<SourceRows, 2> listed_rows(const PlacedTile& tile) const;

 private:
  /// `bottom` is the offset of the last row.
  void fill_sheet(TileMove move, std::int64_t bottom, Prefetcher& prefetcher);
  [[nodiscard]] bool can_read_past(const PlacedTile& tile, int bytes) const;

  const Job* job_;
  int operand_;
  int cell_;  ///< Bytes.
  std::byte* origin_;
  std::int64_t end_;             ///< Of what may be read, from `origin_`.
  std::byte* buffer_ = nullptr;  ///< Null for a source that is read directly.
  std::int64_t pitch_;
  std::tuple<Window::Pattern, std::int64_t, Window::Pattern, std::int64_t> listed_;
  BufferKernel filler_ = nullptr;
  std::array<std::int64_t, max_side + spare_columns(1)> turned_columns_;
  std::array<std::byte, kib> tiny_copy_;
  Gatherer gatherer_;
};

}  // namespace restride::detail::cpu
