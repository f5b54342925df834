#include "exchange/moves.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <set>
#include <utility>

#include "batch/conflicts.hpp"
#include "core/strides.hpp"
#include "core/text.hpp"

namespace restride::detail::exchange {
namespace {

/// No memory lies this high.
constexpr std::uintptr_t parameters_shift = std::uintptr_t{1} << 59U;

constexpr std::array<Verb, direction_count> verbs{Verb::copy, Verb::copy, Verb::add, Verb::minimum,
                                                  Verb::maximum};

void move_away(Array& array) {
  array.data =
      reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(array.data) + parameters_shift);
}

}  // namespace

void Share::detach_parameters() {
  const Parameters given(parameters);
  for (const Side side : {to_side, from_side}) {
    for (int number = 0; number < std::ssize(pieces[side]); ++number) {
      HeldPiece& piece = pieces[side][number];
      try {
        if (!is_empty(piece.array) && given.find(piece.array) == stays) continue;
      } catch (const Error& error) {
        fail(reason_of(error), ": ", name_of(pieces, side, number));
      }
      piece.hold = {};
      move_away(piece.array);
    }
  }
  std::ranges::for_each(parameters, move_away);
}

std::vector<int> Share::peers() const {
  std::set<int> others;
  for (const Patch& patch : patches) others.insert(peer_of(patch));
  others.erase(rank);
  return {others.begin(), others.end()};
}

Words dense_like(Indices strides, Indices extents, std::int64_t element) {
  std::vector<std::size_t> order(strides.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return std::abs(strides[a]) < std::abs(strides[b]);
  });
  Words dense(strides.size());
  for (const std::size_t k : order) {
    dense[k] = extents[k] > 1 ? element : 0;
    element *= extents[k];
  }
  return dense;
}

Array dense_at(std::byte* data, Array array) {
  const Words strides =
      dense_like(strides_of(array).values, extents_of(array).values, element_bytes(array));
  std::ranges::copy(strides, array.strides.begin());
  array.stride_unit = 1;
  array.data = data;
  array.read_only = false;
  return array;
}

Array unscaled(Array array) {
  array.factor = 1;
  array.conjugate = array.has_factor = false;
  return array;
}

Moves::Moves(const Share& share, Direction direction)
    : share_(share),
      source_(direction == Direction::forward ? from_side : to_side),
      verb_(verbs.at(static_cast<std::size_t>(direction))) {}

void Moves::check_sides(const Directory& directory) const {
  for (int number = 0; number < std::ssize(share_.pieces[target()]); ++number) {
    const Array& array = share_.pieces[target()][number].array;
    if (!array.read_only && !is_scaled(array)) continue;
    fail(
        name_of(share_.pieces, target(), number),
        array.read_only ? " is read-only" : " is scaled or conjugated, which only an input can be");
  }
  for (const auto& [number, field] : directory.fields()) {
    const ElementType to = field.types[target()];
    const ElementType from = field.types[source_];
    if (to.size == 0 || from.size == 0) continue;
    const bool opaque = to.dtype == Dtype::opaque || from.dtype == Dtype::opaque;
    if (opaque ? folds() || to.size != from.size
               : is_complex(from.dtype) && !is_complex(to.dtype)) {
      fail("in field ", number, ", ", side_names[source_], " is ", to_string(from.dtype), " of ",
           from.size, " bytes, which can't be ", folds() ? "folded into " : "converted to ",
           to_string(to.dtype), " of ", to.size);
    }
  }
}

bool Moves::reads_what_it_writes() const {
  // Each part that is written or read becomes an entry, with a stand-in for its other side.
  BatchList all;
  std::vector<const Patch*> parts;
  std::byte* next = nowhere();
  const auto list = [&](const Patch& patch, Side side, bool written) {
    const Array part = unscaled(part_of(patch, side));
    const Array other = dense_at(next, part);
    next += element_count(part) * element_bytes(part);
    written ? deliver(all, patch, other) : pass(all, patch, other, part);
    parts.push_back(&patch);
  };
  for (const Patch& patch : share_.patches) {
    if (patch.ranks[target()] != share_.rank) continue;
    // What is wanted where it already lies must not be written over.
    if (const bool moves = !stays_put(patch); moves || target() == to_side)
      list(patch, target(), moves);
  }
  const std::size_t targets = all.size();
  for (const Patch& patch : share_.patches) {
    if (patch.ranks[source_] == share_.rank && !stays_put(patch)) list(patch, source_, false);
  }
  if (!find_meetings(all.entries()).conflict) return false;

  all.truncate(targets);
  const auto conflict = find_meetings(all.entries()).conflict;
  if (!conflict) return true;
  const Patch& one = *parts[conflict->writer];
  const Patch& other = *parts[conflict->other];
  if (target() == from_side && one.pieces[from_side] == other.pieces[from_side]) {
    fail("an element of ", name_in(one, from_side),
         " is wanted more than once, so it can't be sent back; a fold combines them all");
  }
  fail(name_in(one, target()), " would be written where ", name_in(other, target()), " is too");
}

Parameters Moves::parameters() const {
  Parameters parameters(share_.parameters);
  for (const Side side : {to_side, from_side}) {
    for (const HeldPiece& piece : share_.pieces[side]) {
      if (!is_empty(piece.array))
        parameters.use(parameters.find(piece.array), piece.array, side == target());
    }
  }
  parameters.finish();
  return parameters;
}

Array Moves::part_of(const Patch& patch, Side side) const {
  Array array = share_.pieces[side][patch.pieces[side]].array;
  for (int k = 0; k < array.rank; ++k) {
    array.data = static_cast<std::byte*>(array.data) + patch.start(side)[k] * byte_stride(array, k);
    array.extents[k] = patch.extents()[k];
  }
  return array;
}

bool Moves::stays_put(const Patch& patch) const {
  if (patch.ranks[to_side] != patch.ranks[from_side]) return false;
  const Array dst = part_of(patch, target());
  const Array src = part_of(patch, source_);
  return identical(dst, src) && dst.dtype == src.dtype && !is_scaled(src);
}

void Moves::pass(BatchList& batch, const Patch& patch, const Array& dst, const Array& src) const {
  append(batch, patch, {Verb::copy, 2, {dst, src}});
}

void Moves::deliver(BatchList& batch, const Patch& patch, const Array& src) const {
  const Array dst = part_of(patch, target());
  folds() ? append(batch, patch, {verb_, 3, {dst, dst, src}}) : pass(batch, patch, dst, src);
}

std::string Moves::name_in(const Patch& patch, Side side) const {
  if (patch.ranks[side] == share_.rank) return name_of(share_.pieces, side, patch.pieces[side]);
  return text("piece ", patch.pieces[side], " of ", side_names[side], " on rank ",
              patch.ranks[side]);
}

void Moves::append(BatchList& batch, const Patch& patch, const Call& call) const {
  try {
    batch.append(call);
  } catch (const Error& error) {
    // The entry's number would mean nothing to the caller.
    const std::string_view reason = reason_of(error);
    fail(name_in(patch, source_), " can't go to ", name_in(patch, target()), ": ",
         reason.substr(0, reason.rfind(" (entry ")));
  }
}

}  // namespace restride::detail::exchange
