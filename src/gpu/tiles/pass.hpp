// One tile's way through team scratch.
//
// Source rows are copied as they lie in memory, in aligned packs, into an image. Each aligned pack
// of the destination is then gathered from the image word by word. A word's place in the image is
// the sum of two table entries: one for its destination row and one for its position in that row.
// So no inner loop divides, whatever the rank.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpu/common/fetch.hpp"
#include "gpu/tiles/plan.hpp"
#include "ops/apply.hpp"

namespace restride::detail {

template <class Op>
class TilePass {
 public:
  RESTRIDE_FUNCTION TilePass(const Op& op, const Tiling& plan, const TiledOperands& at,
                             int team_size, std::byte* scratch, int tile)
      : op_(op), plan_(plan), shape_(plan.shape), at_(at), team_size_(team_size) {
    const auto place = plan.tiles.decode(tile);
    dst_offset_ = place.of[0];
    src_offset_ = place.of[1];
    i_ = static_cast<int>(place.of[2]);
    j_ = static_cast<int>(place.of[3]);

    image_ = scratch;
    src_rows_ = image_ + shape_.image_bytes * (two_images() ? 2 : 1);
    dst_rows_ = src_rows_ + shape_.src_rows * row_entry_bytes;
    positions_ = dst_rows_ + shape_.dst_entries * row_entry_bytes;
  }

  /// The last block of tiles abreast may hang over the end of i.
  [[nodiscard]] RESTRIDE_FUNCTION bool exists() const { return i_left() > 0; }

  RESTRIDE_FUNCTION void list_src_rows(int thread) const {
    const TileFrame& frame = shape_.frame;
    const int steps = least(shape_.src_steps, frame.fused ? j_left() : i_left());
    const int bytes = frame.run_bytes(steps);
    const int back = frame.behind(steps);
    const int first_row = frame.fused ? 0 : j_ * frame.src.rows;
    RESTRIDE_NO_UNROLL
    for (int row = thread; row < src_row_count(); row += team_size_) {
      const std::int64_t start = src_offset_ + plan_.src_rows.decode(first_row + row).of[0] - back;
      const int lead = low_bits(at_.src.data + start, pack_bytes);
      std::int64_t offset = start - lead;
      int to = shape_.in_image(row, width);
      int packs = (lead + bytes + pack_bytes - 1) / pack_bytes;
      const int origin = to + lead + back;

      // A pack that hangs over an end of the array is left out of the list.
      if (offset + packs * pack_bytes > at_.src.end) {
        --packs;
        copy_within_array(to + packs * pack_bytes, offset + packs * pack_bytes);
      }
      if (offset < at_.src.begin && packs > 0) {
        copy_within_array(to, offset);
        offset += pack_bytes;
        to += pack_bytes;
        --packs;
      }
      store(src_rows_ + row * row_entry_bytes,
            SrcRow{offset, static_cast<std::uint16_t>(to), static_cast<std::uint16_t>(origin),
                   static_cast<unsigned>(packs * pack_bytes)});
    }
  }

  RESTRIDE_FUNCTION void start_loads(int thread) const {
    const int lane = plan_.load.per_row.take(thread);
    if (thread >= plan_.load.rows) return;
    const int rows = src_row_count();
    const unsigned step = plan_.load.per_row.value() * pack_bytes;
    RESTRIDE_NO_UNROLL
    for (int row = thread; row < rows; row += plan_.load.rows) {
      const auto entry = load_entry<SrcRow>(src_rows_ + row * row_entry_bytes);
      RESTRIDE_NO_UNROLL
      for (unsigned at = lane * pack_bytes; at < entry.bytes; at += step) {
        std::byte* to = image_ + shape_.swizzled(static_cast<int>(entry.to + at));
        const std::int64_t from = entry.offset + at;
        start_pack_copy(to, at_.src.data + from);
        if (two_images()) start_pack_copy(to + shape_.image_bytes, at_.addend.data + from);
      }
    }
  }

  /// A thread decodes as many positions at once as the gathers' registers have room for. They are
  /// far apart, so that neighbouring threads read neighbouring rows' entries.
  RESTRIDE_FUNCTION void list_positions(int thread) const {
    constexpr int batch = width >= 8 ? 4 : 2;
    const int count = position_count();
    const int apart = (count + batch - 1) / batch;
    RESTRIDE_NO_UNROLL
    for (int first = thread; first < apart; first += team_size_) {
      const auto index = [&](int k) { return least(first + k * apart, count - 1); };
      int indices[batch];
      Offsets<int, 2> places[batch];
      RESTRIDE_UNROLL
      for (int k = 0; k < batch; ++k) indices[k] = index(k);
      plan_.positions.decode(indices, places);
      RESTRIDE_UNROLL
      for (int k = 0; k < batch; ++k) {
        if (first + k * apart >= count) break;
        const std::byte* row = src_rows_ + places[k].of[0] * row_entry_bytes;
        set_position(index(k), load<std::uint16_t>(row + origin_at) + places[k].of[1]);
      }
    }
  }

  RESTRIDE_FUNCTION void list_dst_rows(int thread) const {
    const TileFrame& frame = shape_.frame;
    // The last threads take these, since the first ones have the positions.
    RESTRIDE_NO_UNROLL
    for (int entry = team_size_ - 1 - thread; entry < dst_entry_count(); entry += team_size_) {
      const int row = shape_.dst_row(entry, src_word);
      if (row >= dst_row_count()) {
        store(dst_rows_ + entry * row_entry_bytes, DstRow{});
        continue;
      }
      const auto place = plan_.dst_rows.decode(i_ * frame.dst.rows + row);
      const std::int64_t start = dst_offset_ + place.of[0];
      const int j = j_ + static_cast<int>(place.of[2]);
      const int left = (frame.dst.extent - j) * frame.dst.core_words;
      const int lead = low_bits(at_.dst + dst_offset_, sector_bytes) +
                       static_cast<int>(place.of[0] % sector_bytes);
      const int past = shape_.shifted ? to_sector(lead + shape_.row_words * dst_word) : 0;
      const int end = least(left, shape_.row_words + past);
      const int shift = least(to_sector(lead), end > 0 ? end : 0);
      const int words = end > shift ? end - shift : 0;
      // A sector that is written in part must be read first, which can start now.
      if (shape_.ragged && end > 0) {
        if (j == 0 && shift > 0) prefetch_sector(at_.dst + start);
        if (end == left && to_sector(lead + end * dst_word) > 0) {
          prefetch_sector(at_.dst + (start + (end - 1) * dst_word));
        }
      }
      const int in_image = static_cast<int>(place.of[1] - std::int64_t{i_} * frame.src_stride);
      store(dst_rows_ + entry * row_entry_bytes,
            DstRow{start + shift * dst_word, in_image, static_cast<std::uint16_t>(words),
                   static_cast<std::uint8_t>(shift),
                   static_cast<std::uint8_t>(j == 0 || !shape_.shifted ? shift : 0)});
    }
  }

  RESTRIDE_FUNCTION void store_packs(int thread) const {
    if constexpr (src_word < 4 && src_word == dst_word) {
      if (shape_.is_rotated()) return store_packs<Reads::rotated>(thread);
    }
    if (shape_.is_swizzled()) return store_packs<Reads::swizzled>(thread);
    store_packs<Reads::plain>(thread);
  }

  /// The words of a run before its first whole sector.
  RESTRIDE_FUNCTION void store_heads(int thread) const {
    if (!shape_.ragged || (shape_.shifted && j_ > 0)) return;
    const int lane = plan_.heads.per_row.take(thread);
    if (thread >= plan_.heads.rows) return;
    const int rows = dst_entry_count();
    const int longest = least(position_count(), 2 * width - 1);
    RESTRIDE_NO_UNROLL
    for (int k = lane; k < longest; k += plan_.heads.per_row.value()) {
      const int at = position(k);
      RESTRIDE_NO_UNROLL
      for (int row = thread; row < rows; row += plan_.heads.rows) {
        const auto entry = load_entry<DstRow>(dst_rows_ + row * row_entry_bytes);
        if (k < entry.head) store_edge(entry, k - entry.head, at);
      }
    }
  }

  /// The words of a run after its last whole pack.
  RESTRIDE_FUNCTION void store_tails(int thread) const {
    const int past_tile = (j_left() - shape_.j_count) * shape_.frame.dst.core_words;
    if (width == 1 || !shape_.ragged || (shape_.shifted && past_tile > shape_.overhang)) return;
    const int lane = plan_.tails.per_row.take(thread);
    if (thread >= plan_.tails.rows) return;
    const int rows = dst_entry_count();
    RESTRIDE_NO_UNROLL
    for (int past = lane; past + 1 < width; past += plan_.tails.per_row.value()) {
      RESTRIDE_NO_UNROLL
      for (int row = thread; row < rows; row += plan_.tails.rows) {
        const auto entry = load_entry<DstRow>(dst_rows_ + row * row_entry_bytes);
        const int k = entry.words / width * width + past;
        if (k < entry.words) store_edge(entry, k, position(entry.shift + k));
      }
    }
  }

 private:
  using Src = typename Op::Src;
  static constexpr int width = pack_words<Op>;
  static constexpr int src_word = sizeof(Src);
  static constexpr int dst_word = sizeof(typename Op::Dst);
  using Gathered = InputPack<Op>;

  /// How gathers keep out of each other's banks.
  enum class Reads { plain, swizzled, rotated };

  struct alignas(row_entry_bytes) SrcRow {
    std::int64_t offset;   ///< Of its first pack, in the source
    std::uint16_t to;      ///< and in the image.
    std::uint16_t origin;  ///< Of its first word in the image.
    unsigned bytes;        ///< In whole packs.
  };
  static constexpr int origin_at = offsetof(SrcRow, origin);

  struct alignas(row_entry_bytes) DstRow {
    std::int64_t offset;  ///< Of its first sector.
    int in_image;
    std::uint16_t words;  ///< From there on.
    std::uint8_t shift;   ///< That sector's position.
    std::uint8_t head;    ///< Words before it, if they belong to no other row.
  };

  [[nodiscard]] RESTRIDE_FUNCTION int i_left() const { return shape_.frame.src.extent - i_; }
  [[nodiscard]] RESTRIDE_FUNCTION int j_left() const { return shape_.frame.dst.extent - j_; }

  [[nodiscard]] RESTRIDE_FUNCTION int src_row_count() const {
    return least(shape_.src_rows, j_left() * shape_.frame.src.rows);
  }
  [[nodiscard]] RESTRIDE_FUNCTION int dst_row_count() const {
    if (shape_.frame.fused) return shape_.dst_rows;
    return least(shape_.dst_rows, i_left() * shape_.frame.dst.rows);
  }

  [[nodiscard]] RESTRIDE_FUNCTION int dst_entry_count() const {
    constexpr int rows_in_pack = pack_bytes / src_word;
    return least(shape_.dst_entries, (dst_row_count() + rows_in_pack - 1) & -rows_in_pack);
  }

  [[nodiscard]] RESTRIDE_FUNCTION int position_count() const {
    return least(shape_.row_words + shape_.overhang, j_left() * shape_.frame.dst.core_words);
  }

  [[nodiscard]] RESTRIDE_FUNCTION bool two_images() const {
    return has_addend<Op> && plan_.addend == Addend::like_src;
  }

  /// `other` if the image holds the second input and that matters. Chosen by value, since choosing
  /// an address would move both out of registers.
  template <class T>
  [[nodiscard]] RESTRIDE_FUNCTION T unless_swapped(T usual, T other) const {
    if (has_addend<Op> && Op::form > Form::plain && plan_.source == addend_operand) usual = other;
    return usual;
  }

  /// Words from this many bytes past a sector boundary to the next one, or zero if on one.
  static RESTRIDE_FUNCTION int to_sector(int bytes) {
    return (-bytes & (sector_bytes - 1)) / dst_word;
  }

  RESTRIDE_FUNCTION void copy_within_array(int to, std::int64_t offset) const {
    RESTRIDE_NO_UNROLL
    for (int k = 0; k < pack_bytes; k += src_word) {
      if (!at_.src.holds(offset + k)) continue;
      std::byte* word = image_ + shape_.swizzled(to + k);
      store(word, load<Src>(at_.src.data + (offset + k)));
      if (two_images()) store(word + shape_.image_bytes, load<Src>(at_.addend.data + (offset + k)));
    }
  }

  RESTRIDE_FUNCTION void set_position(int index, int in_image) const {
    constexpr PositionTable table{width};
    std::byte* entry = positions_ + table.place(index);
    store(entry, static_cast<std::uint16_t>(in_image));
    if (table.is_repeated(index))
      store(entry - table.spare_bytes(), static_cast<std::uint16_t>(in_image));
  }

  [[nodiscard]] RESTRIDE_FUNCTION int position(int index) const {
    return load<std::uint16_t>(positions_ + PositionTable{width}.place(index));
  }

  /// Many entries are read in pairs, which halves the turns that the banks take.
  template <Reads How>
  RESTRIDE_FUNCTION void read_positions(int (&at)[width], int first, int turn) const {
    if constexpr (!PositionTable{width}.in_pairs()) {
      RESTRIDE_UNROLL
      for (int k = 0; k < width; ++k) at[k] = position(first + k);
    } else {
      const std::byte* table = positions_ + PositionTable{width}.place(first & ~1);
      std::uint32_t pairs[width / 2];
      auto next = load<std::uint32_t>(table);
      RESTRIDE_UNROLL
      for (int k = 0; k < width / 2; ++k) {
        const std::uint32_t last = next;
        next = load<std::uint32_t>(table + (k + 1) * sizeof(next));
        pairs[k] = shift_down(last, next, 16 * (first & 1));
      }
      if constexpr (How == Reads::rotated) rotate_quarters(pairs, turn);
      RESTRIDE_UNROLL
      for (int k = 0; k < width; ++k) {
        at[k] = static_cast<int>(pairs[k / 2] >> (k % 2 * 16) & 0xffffU);
      }
    }
  }

  template <Reads How>
  RESTRIDE_FUNCTION Gathered gather(const std::byte* image, int row, const int (&at)[width],
                                    int turn) const {
    Gathered words{};
    RESTRIDE_UNROLL
    for (int k = 0; k < width; ++k) {
      set(words, k,
          load<Src>(How == Reads::swizzled ? image + shape_.swizzled(row + at[k])
                                           : image + row + at[k]));
    }
    if constexpr (How == Reads::rotated) rotate_quarters(words.at, -turn & 3);
    return words;
  }

  /// A thread keeps its place along the rows, so it reads its positions again only when a row is
  /// shifted differently from its last.
  template <Reads How>
  RESTRIDE_FUNCTION void store_packs(int thread) const {
    const int turn = shape_.quarter(thread);
    const int lane = plan_.store.per_row.take(thread);
    if (thread >= plan_.store.rows) return;
    const int rows = dst_entry_count();
    RESTRIDE_NO_UNROLL
    for (int pack = lane; pack < shape_.row_packs; pack += plan_.store.per_row.value()) {
      int at[width] = {};
      int shift = -1;
      RESTRIDE_NO_UNROLL
      for (int row = thread; row < rows; row += plan_.store.rows) {
        const auto entry = load_entry<DstRow>(dst_rows_ + row * row_entry_bytes);
        if ((pack + 1) * width > entry.words) continue;
        const std::int64_t offset = entry.offset + pack * pack_bytes;
        Fetch<Src, width> addend;
        if (has_addend<Op> && !two_images()) addend.start(at_.addend, offset, at_.addend_aligned);
        if (entry.shift != shift) {
          shift = entry.shift;
          read_positions<How>(at, shift + pack * width, turn);
        }
        const Gathered x = gather<How>(image_, entry.in_image, at, turn);
        const Gathered y = two_images()
                               ? gather<How>(image_ + shape_.image_bytes, entry.in_image, at, turn)
                               : addend.finish();
        store(at_.dst + offset, apply_pack(op_, unless_swapped(x, y), unless_swapped(y, x)));
      }
    }
  }

  RESTRIDE_FUNCTION void store_edge(const DstRow& entry, int k, int at) const {
    const std::byte* word = image_ + shape_.swizzled(entry.in_image + at);
    const std::int64_t offset = entry.offset + k * dst_word;
    const Src x = load<Src>(word);
    Src y = x;
    if constexpr (has_addend<Op>) {
      y = two_images() ? load<Src>(word + shape_.image_bytes) : load<Src>(at_.addend.data + offset);
    }
    store(at_.dst + offset, apply_word(op_, unless_swapped(x, y), unless_swapped(y, x)));
  }

  const Op& op_;
  const Tiling& plan_;
  const TileShape& shape_;
  const TiledOperands& at_;
  int team_size_;
  std::int64_t dst_offset_;
  std::int64_t src_offset_;
  int i_;
  int j_;
  std::byte* image_;
  std::byte* src_rows_;
  std::byte* dst_rows_;
  std::byte* positions_;
};

template <class Team, class Op>
RESTRIDE_FUNCTION void move_tile(const Team& team, const TilePass<Op>& tile) {
  if (!tile.exists()) return;
  team.each([&](int thread) { tile.list_src_rows(thread); });
  team.barrier();
  team.each([&](int thread) {
    tile.start_loads(thread);
    tile.list_positions(thread);
    tile.list_dst_rows(thread);
    finish_pack_copies();
  });
  team.barrier();
  team.each([&](int thread) {
    tile.store_packs(thread);
    tile.store_heads(thread);
    tile.store_tails(thread);
  });
}

}  // namespace restride::detail
