#include "exchange/route.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <utility>

#include "batch/conflicts.hpp"
#include "core/integers.hpp"
#include "core/simplify.hpp"
#include "core/strides.hpp"
#include "core/text.hpp"
#include "gpu/device/memory.hpp"

namespace restride::detail::exchange {
namespace {

/// Of a message in the buffer, and of a box in a message.
constexpr std::int64_t message_alignment = 256;
constexpr std::int64_t box_alignment = pack_bytes;

/// The strides, in bytes, of a dense box whose axes are in the order of these.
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

/// How a box with these strides is gone through in the order of `dense`. A count may overflow only
/// if the box has 2^31 bytes.
std::vector<Step> steps_through(Indices strides, Indices extents, Indices dense,
                                std::int64_t element) {
  std::vector<Axis> axes{{element, {1, 1}}};
  for (std::size_t k = 0; k < strides.size(); ++k)
    axes.push_back({extents[k], {dense[k], strides[k]}});
  axes.resize(sort_and_merge(axes));
  std::vector<Step> steps;
  steps.reserve(axes.size());
  for (const Axis& axis : axes) steps.push_back({static_cast<int>(axis.extent), axis.stride[1]});
  if (steps.size() == 1 && steps[0].stride == 1) steps.clear();
  return steps;
}

class Router {
 public:
  Router(const Directory& directory, const Pieces& pieces, int rank, Direction direction)
      : directory_(directory),
        pieces_(pieces),
        rank_(rank),
        folds_(direction == Direction::fold),
        source_(direction == Direction::forward ? from_side : to_side),
        target_(direction == Direction::forward ? to_side : from_side),
        wire_(directory.type(side_on_the_wire())) {}

  Route make(const Executor& exec, std::span<const Patch> patches, Buffer& buffer) && {
    check_sides();
    std::vector<Parcel> parcels;
    std::int64_t bytes = 0;
    for (auto first = patches.begin(), end = first; first != patches.end(); first = end) {
      end = std::find_if(first, patches.end(),
                         [&](const Patch& next) { return next.ranks != first->ranks; });
      if (first->ranks[source_] == first->ranks[target_]) {
        std::for_each(first, end, [&](const Patch& patch) { keep_local(patch); });
        continue;
      }
      Parcel& parcel = parcels.emplace_back(wrap({first, end}, exec.on_device()));
      parcel.offset = bytes;
      if (!parcel.direct) bytes += round_up(parcel.bytes, message_alignment);
    }
    if (bytes > buffer.bytes) {
      buffer.data = allocate(exec, "restride::exchange", bytes, buffer.memory == Memory::pinned);
      buffer.bytes = bytes;
    }
    for (const Parcel& parcel : parcels) add_message(parcel, buffer);
    check_together();
    return {make_plan(exec, pack_, {}), make_plan(exec, local_, {}), make_plan(exec, unpack_, {}),
            std::move(sends_),          std::move(receives_),        buffer.data};
  }

 private:
  /// A message before it has an address. Both of its ranks work out the same layout.
  struct Parcel {
    std::span<const Patch> boxes;
    Side mine;
    Side ordered_by;  ///< Its boxes are dense, with their axes in the order of this side's.
    bool direct = false;
    std::vector<Step> steps = {};
    std::int64_t bytes = 0;
    std::int64_t offset = 0;
  };

  /// The narrower, unless that would round twice or round before a sum.
  [[nodiscard]] Side side_on_the_wire() const {
    if (folds_) return source_;
    return directory_.scaled(source_) ||
                   directory_.type(target_).size < directory_.type(source_).size
               ? target_
               : source_;
  }

  void check_sides() const {
    for (std::size_t k = 0; k < pieces_[target_].size(); ++k) {
      const Array& array = pieces_[target_][k].array;
      if (array.read_only) fail("piece ", k, " of ", side_names[target_], " is read-only");
      if (is_scaled(array))
        fail("piece ", k, " of ", side_names[target_],
             " is scaled or conjugated, which only an input can be");
    }
    const ElementType to = directory_.type(target_);
    const ElementType from = directory_.type(source_);
    if (to.size == 0 || from.size == 0) return;
    const bool opaque = to.dtype == Dtype::opaque || from.dtype == Dtype::opaque;
    if (opaque ? folds_ || to.size != from.size : is_complex(from.dtype) && !is_complex(to.dtype)) {
      fail(side_names[source_], " is ", to_string(from.dtype), " of ", from.size,
           " bytes, which can't be ", folds_ ? "added" : "converted", " to ", to_string(to.dtype),
           " of ", to.size);
    }
  }

  [[nodiscard]] Listed listed(const Patch& patch, Side side) const {
    return directory_.piece(patch.ranks[side], side, patch.pieces[side]);
  }

  [[nodiscard]] std::int64_t bytes_of(const Patch& patch) const {
    const Indices extents = patch.extents();
    return std::accumulate(extents.begin(), extents.end(), wire_.size, std::multiplies<>());
  }

  [[nodiscard]] Words strides_on_the_wire(const Patch& patch, Side ordered_by) const {
    return dense_like(listed(patch, ordered_by).strides, patch.extents(), wire_.size);
  }

  [[nodiscard]] std::vector<Step> steps_in(const Patch& patch, Side side, Side ordered_by) const {
    return steps_through(listed(patch, side).strides, patch.extents(),
                         strides_on_the_wire(patch, ordered_by), wire_.size);
  }

  [[nodiscard]] Parcel wrap(std::span<const Patch> boxes, bool on_device) const {
    const Patch& first = boxes.front();
    const auto travels_as_is = [&](Side side) {
      return boxes.size() == 1 && listed(first, side).travels_as_is &&
             directory_.type(side) == wire_ &&
             !(side == source_ ? directory_.scaled(side) : folds_);
    };
    const auto is_contiguous = [&](Side side) {
      return travels_as_is(side) && steps_in(first, side, side).empty();
    };
    const Side mine = first.ranks[source_] == rank_ ? source_ : target_;
    Parcel parcel{boxes, mine,
                  !is_contiguous(source_) && is_contiguous(target_) ? target_ : source_};
    if (travels_as_is(mine)) {
      // Within a node MPI copies through the cache anyway, and long runs cost it nothing more.
      constexpr int long_run = 512;
      parcel.steps = steps_in(first, mine, parcel.ordered_by);
      parcel.direct = parcel.steps.empty() ||
                      (!on_device && directory_.share_a_node(first.ranks[0], first.ranks[1]) &&
                       bytes_of(first) <= std::numeric_limits<int>::max() &&
                       parcel.steps[0].stride == 1 && parcel.steps[0].count >= long_run);
      if (!parcel.direct) parcel.steps.clear();
    }
    for (const Patch& box : boxes)
      parcel.bytes = round_up(parcel.bytes, box_alignment) + bytes_of(box);
    return parcel;
  }

  /// The patch's elements in one of this rank's pieces.
  [[nodiscard]] Array part_of(const Patch& patch, Side side) const {
    Array array = pieces_[side][patch.pieces[side]].array;
    for (int k = 0; k < array.rank; ++k) {
      array.data =
          static_cast<std::byte*>(array.data) + patch.start(side)[k] * byte_stride(array, k);
      array.extents[k] = patch.extents()[k];
    }
    return array;
  }

  /// Lists a move in one of the batches, if it is given one, and in the list of all.
  void add(BatchList* batch, const Patch& patch, const Array& dst, const Array& src, bool adds) {
    const Call call = adds ? Call{Verb::add, 3, {dst, dst, src}} : Call{Verb::copy, 2, {dst, src}};
    try {
      all_.append(call);
    } catch (const Error& error) {
      fail("piece ", patch.pieces[source_], " of ", side_names[source_], " can't go to piece ",
           patch.pieces[target_], " of ", side_names[target_], ": ", reason_of(error));
    }
    moves_.push_back(&patch);
    if (batch != nullptr) batch->append(call);
  }

  void keep_local(const Patch& patch) {
    const Array dst = part_of(patch, target_);
    const Array src = part_of(patch, source_);
    if (!identical(dst, src) || dst.dtype != src.dtype || is_scaled(src))
      add(&local_, patch, dst, src, folds_);
  }

  void add_message(const Parcel& parcel, const Buffer& buffer) {
    const bool sends = parcel.mine == source_;
    const Patch& first = parcel.boxes.front();
    std::byte* const start = parcel.direct
                                 ? static_cast<std::byte*>(part_of(first, parcel.mine).data)
                                 : buffer.data.get() + parcel.offset;
    (sends ? sends_ : receives_)
        .push_back({first.ranks[sends ? target_ : source_], start, parcel.bytes, parcel.direct,
                    parcel.steps});
    // A message that isn't packed is checked as if it were, at an address that nothing else has.
    std::byte* const packed = parcel.direct ? nowhere_ : start;
    if (parcel.direct) nowhere_ += parcel.bytes;
    std::int64_t at = 0;
    for (const Patch& box : parcel.boxes) {
      Array wire = make_array(packed + at, wire_.size, buffer.memory, box.extents(),
                              strides_on_the_wire(box, parcel.ordered_by));
      wire.dtype = wire_.dtype;
      wire.stride_unit = 1;
      at = round_up(at + bytes_of(box), box_alignment);
      const Array own = part_of(box, parcel.mine);
      add(parcel.direct ? nullptr
          : sends       ? &pack_
                        : &unpack_,
          box, sends ? wire : own, sends ? own : wire, folds_ && !sends);
    }
  }

  /// The batches and the messages run at the same time, so together they must be as one batch.
  void check_together() const {
    const auto conflict = find_meetings(all_.entries()).conflict;
    if (!conflict) return;
    const Side other = conflict->operand == dst_operand ? target_ : source_;
    const int written = moves_[conflict->writer]->pieces[target_];
    const int met = moves_[conflict->other]->pieces[other];
    if (other == from_side && target_ == from_side && written == met) {
      fail("an element of piece ", met,
           " of from is wanted more than once, so it can't be sent back; a fold adds them all");
    }
    fail("piece ", written, " of ", side_names[target_], " would be written where piece ", met,
         " of ", side_names[other], other == target_ ? " is too" : " is read");
  }

  const Directory& directory_;
  const Pieces& pieces_;
  int rank_;
  bool folds_;
  Side source_;
  Side target_;
  ElementType wire_;
  BatchList pack_;
  BatchList local_;
  BatchList unpack_;
  BatchList all_;
  std::vector<const Patch*> moves_;  ///< One for each entry of `all_`.
  std::vector<Message> sends_;
  std::vector<Message> receives_;
  std::byte* nowhere_ = reinterpret_cast<std::byte*>(std::uintptr_t{1} << 60U);
};

}  // namespace

Route make_route(const Executor& exec, const Directory& directory, const Pieces& pieces,
                 std::span<const Patch> patches, int rank, Direction direction, Buffer& buffer) {
  return Router(directory, pieces, rank, direction).make(exec, patches, buffer);
}

}  // namespace restride::detail::exchange
