#include "exchange/directory.hpp"

#include <cstdlib>
#include <cstring>
#include <string>
#include <utility>

#include "core/strides.hpp"
#include "core/text.hpp"
#include "core/validate.hpp"

namespace restride::detail::exchange {
namespace {

/// Sums of a few indices can't overflow.
constexpr std::int64_t max_index = std::int64_t{1} << 58;

/// A rank's words are this, its period, and then for each piece a flag and three lists.
struct Header {
  std::int64_t axes = -1;  ///< Unknown on a rank with neither a piece nor a period.
  std::int64_t node = 0;
  struct {
    std::int64_t count = 0;
    std::int64_t dtype = 0;
    std::int64_t size = 0;
    std::int64_t scaled = 0;
  } sides[2];
};

constexpr std::size_t header_words = sizeof(Header) / sizeof(std::int64_t);

std::size_t piece_words(std::int64_t axes) { return 1 + 3 * axes; }

Header header_at(const std::int64_t* words) {
  Header header;
  std::memcpy(static_cast<void*>(&header), words, sizeof(header));
  return header;
}

std::string name_of(ElementType type) {
  return type.dtype == Dtype::opaque ? text("opaque elements of ", type.size, " bytes")
                                     : text(to_string(type.dtype));
}

void check_piece(const HeldPiece& piece, const std::string& name, bool on_device) {
  const Array& array = piece.array;
  check_array(array, name.c_str());
  if (piece.first.size() != static_cast<std::size_t>(array.rank)) {
    fail(name, " has rank ", array.rank, ", but its first index has ", piece.first.size(),
         " numbers");
  }
  for (int k = 0; k < array.rank; ++k) {
    if (piece.first[k] >= -max_index && piece.first[k] <= max_index &&
        array.extents[k] <= max_index)
      continue;
    fail(name, " starts at ", piece.first[k], " on axis ", k, "; indices are limited to 2^58");
  }
  if (is_empty(array)) return;
  if (array.data == nullptr) fail(name, " is a null pointer with extents ", extents_of(array));
  if (array.memory == (on_device ? Memory::host : Memory::device)) {
    fail("a ", on_device ? "device" : "host", " execution space can't reach ", name,
         ", which is in ", to_string(array.memory), " memory");
  }
}

}  // namespace

Words announce(const Pieces& pieces, const ExchangeOptions& options, const Site& site) {
  const auto [on_device, messages_on_device, node] = site;
  Header header;
  header.node = node;
  if (options.period.size() > max_rank)
    fail("the period has ", options.period.size(), " axes; the limit is ", max_rank);
  if (options.period.size() > 0) header.axes = static_cast<std::int64_t>(options.period.size());
  Words listed;
  for (const Side side : {to_side, from_side}) {
    auto& [count, dtype, size, scaled] = header.sides[side];
    for (const HeldPiece& piece : pieces[side]) {
      const Array& array = piece.array;
      const std::string name = text("piece ", count, " of ", side_names[side]);
      check_piece(piece, name, on_device);
      if (header.axes < 0) header.axes = array.rank;
      if (header.axes != array.rank) {
        fail(name, " has rank ", array.rank, ", but the period or an earlier piece has ",
             header.axes);
      }
      const ElementType type{array.dtype, element_bytes(array)};
      if (count++ > 0 && type != ElementType{static_cast<Dtype>(dtype), size}) {
        fail(name, " has ", name_of(type), ", but piece 0 has ",
             name_of({static_cast<Dtype>(dtype), size}));
      }
      dtype = static_cast<std::int64_t>(type.dtype);
      size = type.size;
      scaled |= is_scaled(array) ? 1 : 0;

      // MPI could read managed memory from the host, but only by moving its pages there.
      listed.push_back(!on_device || on_host(array.memory) ||
                               (messages_on_device && array.memory == Memory::device)
                           ? 1
                           : 0);
      for (int k = 0; k < array.rank; ++k) listed.push_back(piece.first[k]);
      for (int k = 0; k < array.rank; ++k) listed.push_back(array.extents[k]);
      for (int k = 0; k < array.rank; ++k)
        listed.push_back(is_empty(array) ? 0 : byte_stride(array, k));
    }
  }
  Words words(header_words);
  std::memcpy(words.data(), &header, sizeof(header));
  for (std::int64_t k = 0; k < header.axes; ++k) {
    const std::int64_t period = options.period.size() > 0 ? options.period[k] : 0;
    if (period < 0 || period > max_index)
      fail("the period of axis ", k, " is ", period, "; it must be from 0 to 2^58");
    words.push_back(period);
  }
  words.insert(words.end(), listed.begin(), listed.end());
  return words;
}

Directory::Directory(Words all) : all_(std::move(all)) {
  int has_axes = -1;
  std::array<int, 2> has_type{-1, -1};
  for (std::size_t at = 0; at < all_.size();) {
    const auto rank = static_cast<int>(starts_.size());
    starts_.push_back(at);
    const Header header = header_at(&all_[at]);
    at += header_words;
    if (header.axes < 0) continue;
    const Indices period(all_.data() + at, header.axes);
    at += header.axes + (header.sides[0].count + header.sides[1].count) * piece_words(header.axes);
    if (has_axes < 0) {
      has_axes = rank;
      axes_ = static_cast<int>(header.axes);
      period_.assign(period.begin(), period.end());
    }
    const auto disagree = [&](int other, const auto& subject, const auto& theirs,
                              const auto& mine) {
      fail("ranks ", other, " and ", rank, " disagree on ", subject, ": ", theirs, " and ", mine);
    };
    if (header.axes != axes_) disagree(has_axes, "the number of axes", axes_, header.axes);
    if (!std::equal(period.begin(), period.end(), period_.begin()))
      disagree(has_axes, "the period", List{period_}, List{period});
    for (const Side side : {to_side, from_side}) {
      const auto& [count, dtype, size, scaled] = header.sides[side];
      if (count == 0) continue;
      const ElementType type{static_cast<Dtype>(dtype), size};
      if (has_type[side] < 0) {
        has_type[side] = rank;
        types_[side] = type;
      }
      if (type != types_[side])
        disagree(has_type[side], text("the type of ", side_names[side]), name_of(types_[side]),
                 name_of(type));
      scaled_[side] = scaled_[side] || scaled != 0;
    }
  }
}

bool Directory::share_a_node(int a, int b) const {
  return header_at(&all_[starts_[a]]).node == header_at(&all_[starts_[b]]).node;
}

int Directory::count(int rank, Side side) const {
  return static_cast<int>(header_at(&all_[starts_[rank]]).sides[side].count);
}

Listed Directory::piece(int rank, Side side, int number) const {
  const std::size_t before = number + (side == from_side ? count(rank, to_side) : 0);
  const Indices words =
      Indices(all_).subspan(starts_[rank] + header_words + axes_ + before * piece_words(axes_));
  return {rank,
          number,
          words.subspan(1, axes_),
          words.subspan(1 + axes_, axes_),
          words.subspan(1 + 2 * axes_, axes_),
          words[0] != 0};
}

}  // namespace restride::detail::exchange
