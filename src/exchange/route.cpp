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
      // Of a direct message, only the gaps between its boxes lie in the buffer.
      bytes += round_up(parcel.direct ? (end - first - 1) * box_alignment : parcel.bytes,
                        message_alignment);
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

  /// Whether MPI may be given that side's own memory.
  [[nodiscard]] bool travels_as_is(const Patch& patch, Side side) const {
    const auto& [types, scaled] = field_of(patch);
    return listed(patch, side).travels_as_is && types[side] == wire_of(patch) &&
           !(side == source_ ? scaled[side] : moves_.folds());
  }

  [[nodiscard]] Parcel wrap(std::span<const Patch> boxes, bool on_device) const {
    // Within a node MPI copies through the cache anyway, and long runs cost it nothing more. Boxes
    // in several arrays must be large enough to repay a new datatype for new arguments.
    constexpr int long_run = 512;
    constexpr std::int64_t large_box = 32 << 10;
    const auto& ranks = boxes.front().ranks;
    Parcel parcel{boxes, ranks[source_] == share_.rank ? source_ : target_, source_};
    for (const Patch& box : boxes)
      parcel.bytes = round_up(parcel.bytes, box_alignment) + bytes_of(box, wire_of(box));
    const bool takes_runs = directory_.share_a_node(ranks[0], ranks[1]) &&
                            parcel.bytes <= std::numeric_limits<int>::max();
    const bool lone = boxes.size() == 1;
    if (!lone && (!takes_runs || parcel.bytes < large_box * std::ssize(boxes))) return parcel;

    const auto are_contiguous = [&](Side side) {
      return std::ranges::all_of(boxes, [&](const Patch& box) {
        return travels_as_is(box, side) && steps_in(box, side, side).empty();
      });
    };
    if (!are_contiguous(source_) && are_contiguous(target_)) parcel.ordered_by = target_;
    if ((reads_first_ && parcel.mine == source_) || (on_device && !lone)) return parcel;
    parcel.direct = std::ranges::all_of(boxes, [&](const Patch& box) {
      const std::vector<Step> steps = steps_in(box, parcel.mine, parcel.ordered_by);
      return travels_as_is(box, parcel.mine) &&
             (steps.empty() ||
              (takes_runs && !on_device && steps[0].stride == 1 && steps[0].count >= long_run));
    });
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
    std::byte* const start = buffer.data.get() + parcel.offset;
    (sends ? sends_ : receives_)
        .push_back({parcel.boxes.front().ranks[sends ? target_ : source_], parcel.bytes,
                    parcel.direct,
                    parcel.direct ? segments_of(parcel, start)
                                  : std::vector<Segment>{{start, parcel.bytes}}});
    if (parcel.direct) return;
    std::int64_t at = 0;
    for (const Patch& box : parcel.boxes) {
      const ElementType type = wire_of(box);
      Array wire = make_array(start + at, type.size, buffer.memory, box.extents(),
                              strides_on_the_wire(box, parcel.ordered_by));
      wire.dtype = type.dtype;
      wire.stride_unit = 1;
      at = round_up(at + bytes_of(box, type), box_alignment);
      sends ? moves_.pass(pack_, box, wire, moves_.part_of(box, source_))
            : moves_.deliver(unpack_, box, wire);
    }
  }

  /// The boxes where they lie. The peer may pack its own, so the gaps between them travel too.
  [[nodiscard]] std::vector<Segment> segments_of(const Parcel& parcel, std::byte* gaps) const {
    std::vector<Segment> segments;
    std::int64_t gap = 0;
    for (const Patch& box : parcel.boxes) {
      if (gap > 0) segments.push_back({std::exchange(gaps, gaps + gap), gap});
      const Array part = moves_.part_of(box, parcel.mine);
      const std::int64_t bytes = bytes_of(box, wire_of(box));
      segments.push_back({static_cast<std::byte*>(part.data), bytes, parameters_.find(part),
                          steps_in(box, parcel.mine, parcel.ordered_by)});
      gap = round_up(bytes, box_alignment) - bytes;
    }
    return segments;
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
