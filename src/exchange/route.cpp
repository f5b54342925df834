#include "exchange/route.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "core/integers.hpp"
#include "core/simplify.hpp"
#include "core/strides.hpp"
#include "gpu/device/memory.hpp"

namespace restride::detail::exchange {
namespace {

/// Of a message in the buffer, and of a box in a message.
constexpr std::int64_t message_alignment = 256;
constexpr std::int64_t box_alignment = pack_bytes;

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

void reserve(const Executor& exec, Buffer& buffer, std::int64_t bytes) {
  if (bytes <= buffer.bytes) return;
  buffer.data = allocate(exec, "restride::exchange", bytes, buffer.memory == Memory::pinned);
  buffer.bytes = bytes;
}

class Router {
 public:
  Router(const Directory& directory, const Share& share, Direction direction)
      : directory_(directory),
        share_(share),
        moves_(share, direction),
        source_(moves_.source()),
        target_(moves_.target()),
        parameters_(moves_.parameters()),
        pack_(std::span<const Parameter>(share.parameters)),
        local_(pack_),
        unpack_(pack_) {}

  Route make(const Executor& exec, Room& room) && {
    moves_.check_sides(directory_);
    reads_first_ = moves_.reads_what_it_writes();
    std::vector<Parcel> parcels;
    std::int64_t bytes = 0;
    const std::span patches(share_.patches);
    for (auto first = patches.begin(), end = first; first != patches.end(); first = end) {
      end = std::find_if(first, patches.end(),
                         [&](const Patch& next) { return next.ranks != first->ranks; });
      if (first->ranks[source_] == first->ranks[target_]) {
        keep_local(exec, {first, end}, room.kept);
        continue;
      }
      Parcel& parcel = parcels.emplace_back(wrap({first, end}, exec.on_device()));
      parcel.offset = bytes;
      if (!parcel.direct) bytes += round_up(parcel.bytes, message_alignment);
    }
    reserve(exec, room.messages, bytes);
    for (const Parcel& parcel : parcels) add_message(parcel, room.messages);
    return {make_plan(exec, pack_, {}),
            make_plan(exec, local_, {}),
            make_plan(exec, unpack_, {}),
            std::move(sends_),
            std::move(receives_),
            std::move(parameters_),
            room};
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

  [[nodiscard]] const Field& field_of(const Patch& patch) const {
    return directory_.fields().at(patch.field);
  }

  /// The narrower type, unless that would round twice or round before a fold.
  [[nodiscard]] ElementType wire_of(const Patch& patch) const {
    const auto& [types, scaled] = field_of(patch);
    const bool converts = scaled[source_] || types[target_].size < types[source_].size;
    return types[converts && !moves_.folds() ? target_ : source_];
  }

  [[nodiscard]] Listed listed(const Patch& patch, Side side) const {
    return directory_.piece(patch.ranks[side], side, patch.pieces[side]);
  }

  [[nodiscard]] static std::int64_t bytes_of(const Patch& patch, ElementType type) {
    const Indices extents = patch.extents();
    return std::accumulate(extents.begin(), extents.end(), type.size, std::multiplies<>());
  }

  [[nodiscard]] Words strides_on_the_wire(const Patch& patch, Side ordered_by) const {
    return dense_like(listed(patch, ordered_by).strides, patch.extents(), wire_of(patch).size);
  }

  [[nodiscard]] std::vector<Step> steps_in(const Patch& patch, Side side, Side ordered_by) const {
    return steps_through(listed(patch, side).strides, patch.extents(),
                         strides_on_the_wire(patch, ordered_by), wire_of(patch).size);
  }

  [[nodiscard]] Parcel wrap(std::span<const Patch> boxes, bool on_device) const {
    const Patch& first = boxes.front();
    const auto travels_as_is = [&](Side side) {
      return boxes.size() == 1 && listed(first, side).travels_as_is &&
             field_of(first).types[side] == wire_of(first) &&
             !(side == source_ ? field_of(first).scaled[side] : moves_.folds());
    };
    const auto is_contiguous = [&](Side side) {
      return travels_as_is(side) && steps_in(first, side, side).empty();
    };
    const Side mine = first.ranks[source_] == share_.rank ? source_ : target_;
    Parcel parcel{boxes, mine,
                  !is_contiguous(source_) && is_contiguous(target_) ? target_ : source_};
    for (const Patch& box : boxes)
      parcel.bytes = round_up(parcel.bytes, box_alignment) + bytes_of(box, wire_of(box));
    if (travels_as_is(mine) && !(reads_first_ && mine == source_)) {
      // Within a node MPI copies through the cache anyway, and long runs cost it nothing more.
      constexpr int long_run = 512;
      parcel.steps = steps_in(first, mine, parcel.ordered_by);
      parcel.direct = parcel.steps.empty() ||
                      (!on_device && directory_.share_a_node(first.ranks[0], first.ranks[1]) &&
                       parcel.bytes <= std::numeric_limits<int>::max() &&
                       parcel.steps[0].stride == 1 && parcel.steps[0].count >= long_run);
      if (!parcel.direct) parcel.steps.clear();
    }
    return parcel;
  }

  void keep_local(const Executor& exec, std::span<const Patch> boxes, Buffer& buffer) {
    std::vector<std::pair<const Patch*, std::int64_t>> moving;
    std::int64_t bytes = 0;
    for (const Patch& box : boxes) {
      if (moves_.stays_put(box)) continue;
      moving.emplace_back(&box, bytes);
      bytes += round_up(bytes_of(box, field_of(box).types[source_]), message_alignment);
    }
    if (reads_first_) reserve(exec, buffer, bytes);
    for (const auto& [box, offset] : moving) {
      Array src = moves_.part_of(*box, source_);
      if (reads_first_) {
        Array kept = dense_at(buffer.data.get() + offset, src);
        kept.memory = buffer.memory;
        moves_.pass(pack_, *box, unscaled(kept), unscaled(std::exchange(src, kept)));
      }
      moves_.deliver(local_, *box, src);
    }
  }

  void add_message(const Parcel& parcel, const Buffer& buffer) {
    const bool sends = parcel.mine == source_;
    const Patch& first = parcel.boxes.front();
    Message& message = (sends ? sends_ : receives_).emplace_back();
    message = {first.ranks[sends ? target_ : source_], parcel.bytes, parcel.direct, parcel.steps};
    if (parcel.direct) {
      const Array part = moves_.part_of(first, parcel.mine);
      message.data = static_cast<std::byte*>(part.data);
      message.moves = parameters_.find(part);
      return;
    }
    message.data = buffer.data.get() + parcel.offset;
    std::int64_t at = 0;
    for (const Patch& box : parcel.boxes) {
      const ElementType type = wire_of(box);
      Array wire = make_array(message.data + at, type.size, buffer.memory, box.extents(),
                              strides_on_the_wire(box, parcel.ordered_by));
      wire.dtype = type.dtype;
      wire.stride_unit = 1;
      at = round_up(at + bytes_of(box, type), box_alignment);
      sends ? moves_.pass(pack_, box, wire, moves_.part_of(box, source_))
            : moves_.deliver(unpack_, box, wire);
    }
  }

  const Directory& directory_;
  const Share& share_;
  Moves moves_;
  Side source_;
  Side target_;
  Parameters parameters_;
  /// Whether `pack_` takes all that is read, since the rest would write over some of it.
  bool reads_first_ = false;
  BatchList pack_;
  BatchList local_;
  BatchList unpack_;
  std::vector<Message> sends_;
  std::vector<Message> receives_;
};

}  // namespace

Route make_route(const Executor& exec, const Directory& directory, const Share& share,
                 Direction direction, Room& room) {
  return Router(directory, share, direction).make(exec, room);
}

}  // namespace restride::detail::exchange
