#include "exchange/directory.hpp"

#include <cstring>
#include <functional>
#include <iomanip>
#include <optional>
#include <utility>

#include "core/strides.hpp"
#include "core/text.hpp"
#include "core/validate.hpp"

namespace restride::detail::exchange {
namespace {

/// Sums of a few indices can't overflow.
constexpr std::int64_t max_index = std::int64_t{1} << 58;

/// A rank's words are this, its period, and then its pieces.
struct Header {
  std::int64_t node;
  std::int64_t slice_bytes;
  std::array<std::int64_t, 2> counts;
  std::int32_t axes;  ///< Of the period.
  Owner owner;
};

/// A piece's words are this, its first index, its extents and its strides.
struct Record {
  std::int64_t size;
  std::int32_t field;
  std::uint8_t dtype;
  std::uint8_t axes;
  bool scaled;
  bool travels_as_is;
};

template <class T>
constexpr std::size_t words_in = sizeof(T) / sizeof(std::int64_t);

template <class T>
void append(Words& words, const T& value) {
  static_assert(sizeof(T) % sizeof(std::int64_t) == 0);
  words.resize(words.size() + words_in<T>);
  std::memcpy(&words[words.size() - words_in<T>], &value, sizeof(value));
}

template <class T>
T read(const Words& words, std::size_t at) {
  T value{};
  std::memcpy(static_cast<void*>(&value), &words[at], sizeof(value));
  return value;
}

ElementType type_of(const Array& array) { return {array.dtype, element_bytes(array)}; }

std::string type_name(ElementType type) {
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
  if (piece.field < 0) fail(name, " names field ", piece.field, "; fields count from 0");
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

/// Compares each of a rank's pieces with the first of its field.
void check_fields(const Pieces& pieces) {
  std::map<int, std::pair<Side, int>> firsts;
  for (const Side side : {to_side, from_side}) {
    for (int number = 0; number < std::ssize(pieces[side]); ++number) {
      const HeldPiece& piece = pieces[side][number];
      auto& first = firsts.try_emplace(piece.field, side, number).first->second;
      const Array& other = pieces[first.first][first.second].array;
      const auto differ = [&](const std::string& own, const std::string& others) {
        fail(name_of(pieces, side, number), " has ", own, ", but ",
             name_of(pieces, first.first, first.second), " has ", others,
             ", and both are of field ", piece.field);
      };
      if (piece.array.rank != other.rank)
        differ(text("rank ", piece.array.rank), text("rank ", other.rank));
      if (first.first != side) {
        first = {side, number};
      } else if (type_of(piece.array) != type_of(other)) {
        differ(type_name(type_of(piece.array)), type_name(type_of(other)));
      }
    }
  }
}

void append_piece(Words& words, const HeldPiece& piece, const Axes& most, const Site& site) {
  const Array& array = piece.array;
  // MPI could read managed memory from the host, but only by moving its pages there.
  const bool travels_as_is = !site.on_device || on_host(array.memory) ||
                             (site.messages_on_device && array.memory == Memory::device);
  append(words, Record{element_bytes(array), piece.field, static_cast<std::uint8_t>(array.dtype),
                       static_cast<std::uint8_t>(array.rank), is_scaled(array), travels_as_is});
  for (int k = 0; k < array.rank; ++k) words.push_back(piece.first[k]);
  for (int k = 0; k < array.rank; ++k)
    words.push_back(most[k] > 0 ? std::min(most[k], array.extents[k]) : array.extents[k]);
  for (int k = 0; k < array.rank; ++k) words.push_back(is_empty(array) ? 0 : byte_stride(array, k));
}

/// The first rank that said something, and what it said.
template <class T>
class Claim {
 public:
  /// `subject` and `show` are called only for the error.
  template <class Subject, class Show>
  void compare(int rank, const T& value, const Subject& subject, const Show& show) {
    if (!first_) first_.emplace(rank, value);
    if (first_->second == value) return;
    fail("ranks ", first_->first, " and ", rank, " disagree on ", subject(), ": ",
         show(first_->second), " and ", show(value));
  }

 private:
  std::optional<std::pair<int, T>> first_;
};

}  // namespace

std::string name_of(const Pieces& pieces, Side side, int number) {
  const std::string& label = pieces[side][number].label;
  return text("piece ", number, " of ", side_names[side],
              label.empty() ? "" : text(" (", std::quoted(label), ")"));
}

Words announce(const Pieces& pieces, const ExchangeOptions& options, const Site& site) {
  const Axes& period = options.period;
  if (period.size() > max_rank)
    fail("the period has ", period.size(), " axes; the limit is ", max_rank);
  if (options.owner != Owner::sole && options.owner != Owner::first)
    fail("the owner is ", static_cast<int>(options.owner), ", which is no Owner");
  Words words;
  append(words, Header{site.node,
                       site.slice_bytes,
                       {std::ssize(pieces[to_side]), std::ssize(pieces[from_side])},
                       static_cast<std::int32_t>(period.size()),
                       options.owner});
  for (std::size_t k = 0; k < period.size(); ++k) {
    if (period[k] < 0 || period[k] > max_index)
      fail("the period of axis ", k, " is ", period[k], "; it must be from 0 to 2^58");
    words.push_back(period[k]);
  }
  for (const Side side : {to_side, from_side}) {
    // Past one period a piece repeats its own elements, and the first of them are the owners.
    const Axes most = side == from_side && options.owner == Owner::first ? period : Axes();
    for (int number = 0; number < std::ssize(pieces[side]); ++number) {
      check_piece(pieces[side][number], name_of(pieces, side, number), site.on_device);
      append_piece(words, pieces[side][number], most, site);
    }
  }
  check_fields(pieces);
  return words;
}

Directory::Directory(Words all) : all_(std::move(all)) {
  index();
  settle_options(settle_fields());
}

void Directory::index() {
  for (std::size_t at = 0; at < all_.size();) {
    ranks_.push_back({static_cast<int>(ranks_.size()), at, pieces_.size()});
    const auto header = read<Header>(all_, at);
    at += words_in<Header> + header.axes;
    for (auto left = header.counts[to_side] + header.counts[from_side]; left > 0; --left) {
      pieces_.push_back(at);
      at += words_in<Record> + std::size_t{3} * read<Record>(all_, at).axes;
    }
  }
}

int Directory::settle_fields() {
  struct Claims {
    Claim<int> axes;
    std::array<Claim<ElementType>, 2> types;
  };
  std::map<int, Claims> claims;
  int most = 0;
  for (int rank = 0; rank < std::ssize(ranks_); ++rank) {
    for (const Side side : {to_side, from_side}) {
      for (int number = 0; number < count(rank, side); ++number) {
        const auto record = read<Record>(all_, start_of(rank, side, number));
        const ElementType type{static_cast<Dtype>(record.dtype), record.size};
        Claims& claimed = claims[record.field];
        claimed.axes.compare(
            rank, record.axes, [&] { return text("the number of axes in field ", record.field); },
            std::identity());
        claimed.types[side].compare(
            rank, type,
            [&] { return text("the type of ", side_names[side], " in field ", record.field); },
            type_name);
        Field& field = fields_[record.field];
        field.types[side] = type;
        field.scaled[side] = field.scaled[side] || record.scaled;
        most = std::max<int>(most, record.axes);
      }
    }
  }
  return most;
}

void Directory::settle_options(int axes) {
  Claim<Words> period;
  Claim<Owner> owner;
  for (int rank = 0; rank < std::ssize(ranks_); ++rank) {
    const auto header = read<Header>(all_, ranks_[rank].start);
    const bool has_pieces = header.counts[to_side] + header.counts[from_side] > 0;
    if (!has_pieces && header.axes == 0) continue;
    const Indices given = Indices(all_).subspan(ranks_[rank].start + words_in<Header>, header.axes);
    if (!fields_.empty() && header.axes != 0 && header.axes != axes) {
      fail("the period on rank ", rank, " is ", List{given}, ", but the pieces have ",
           fields_.size() > 1 ? "up to " : "", axes, " axes");
    }
    period_.assign(given.begin(), given.end());
    if (given.empty()) period_.resize(axes);
    period.compare(
        rank, period_, [] { return "the period"; }, [](const Words& words) { return List{words}; });
    if (!has_pieces) continue;
    owner_ = header.owner;
    owner.compare(
        rank, owner_, [] { return "the owner"; },
        [](Owner rule) { return rule == Owner::first ? "first" : "sole"; });
  }
}

void Directory::keep_only(int rank, std::span<const int> peers) {
  std::vector<int> numbers(peers.begin(), peers.end());
  numbers.insert(std::ranges::lower_bound(numbers, rank), rank);
  Words kept;
  for (const int number : numbers) {
    const Rank& found = find(number);
    const std::size_t end = &found == &ranks_.back() ? all_.size() : (&found + 1)->start;
    kept.insert(kept.end(), all_.data() + found.start, all_.data() + end);
  }
  all_ = std::move(kept);
  ranks_ = std::vector<Rank>();
  pieces_ = std::vector<std::size_t>();
  index();
  for (std::size_t k = 0; k < numbers.size(); ++k) ranks_[k].number = numbers[k];
}

std::size_t Directory::bytes() const {
  return (all_.capacity() + pieces_.capacity()) * sizeof(std::int64_t) +
         ranks_.capacity() * sizeof(Rank);
}

const Directory::Rank& Directory::find(int rank) const {
  if (rank < std::ssize(ranks_) && ranks_[rank].number == rank) return ranks_[rank];
  return *std::ranges::lower_bound(ranks_, rank, {}, &Rank::number);
}

bool Directory::share_a_node(int a, int b) const {
  return read<Header>(all_, find(a).start).node == read<Header>(all_, find(b).start).node;
}

std::int64_t Directory::slice_bytes(const std::array<int, 2>& ranks) const {
  return std::min(read<Header>(all_, find(ranks[0]).start).slice_bytes,
                  read<Header>(all_, find(ranks[1]).start).slice_bytes);
}

int Directory::count(int rank, Side side) const {
  return static_cast<int>(read<Header>(all_, find(rank).start).counts[side]);
}

std::size_t Directory::start_of(int rank, Side side, int number) const {
  return pieces_[find(rank).first_piece + (side == from_side ? count(rank, to_side) : 0) + number];
}

Listed Directory::piece(int rank, Side side, int number) const {
  const std::size_t start = start_of(rank, side, number);
  const auto record = read<Record>(all_, start);
  const auto list = [&](std::size_t which) {
    return Indices(all_).subspan(start + words_in<Record> + which * record.axes, record.axes);
  };
  return {{list(0), list(1)}, rank, number, record.field, list(2), record.travels_as_is};
}

}  // namespace restride::detail::exchange
