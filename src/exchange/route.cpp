#include "exchange/route.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "batch/entries.hpp"
#include "core/integers.hpp"
#include "core/strides.hpp"
#include "gpu/device/memory.hpp"

namespace restride::detail::exchange {
namespace {

/// Of a message in the buffer, and of a box in a message.
constexpr std::int64_t message_alignment = 256;
constexpr std::int64_t box_alignment = pack_bytes;

class Router {
 public:
  Router(const Directory& directory, const Share& share, const Moves& moves, bool reads_first)
      : directory_(directory),
        share_(share),
        moves_(moves),
        wire_(directory, moves),
        source_(moves.source()),
        target_(moves.target()),
        reads_first_(reads_first),
        pack_(std::span<const Parameter>(share.parameters)),
        local_(pack_),
        unpack_(pack_) {}

  Route make(const Executor& exec, std::span<const int> left_out, Room& room) && {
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
      if (std::ranges::binary_search(left_out, share_.peer_of(*first))) continue;
      Parcel& parcel = parcels.emplace_back(wrap({first, end}, exec.on_device()));
      parcel.offset = bytes;
      // Of a direct message, only the gaps between its boxes lie in the buffer.
      bytes += round_up(parcel.direct ? (end - first - 1) * box_alignment : parcel.bytes,
                        message_alignment);
    }
    room.messages.reserve(exec, bytes);
    for (const Parcel& parcel : parcels) add_message(parcel, room.messages);
    return {make_plan(exec, pack_, {}), make_plan(exec, local_, {}), make_plan(exec, unpack_, {}),
            std::move(sends_),          std::move(receives_),        room};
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

  [[nodiscard]] Parcel wrap(std::span<const Patch> boxes, bool on_device) const {
    // Within a node MPI copies through the cache anyway, and long runs cost it nothing more. Boxes
    // in several arrays must be large enough to repay a new datatype for new arguments.
    constexpr int long_run = 512;
    constexpr std::int64_t large_box = 32 << 10;
    const auto& ranks = boxes.front().ranks;
    Parcel parcel{boxes, ranks[source_] == share_.rank ? source_ : target_, source_};
    for (const Patch& box : boxes)
      parcel.bytes = round_up(parcel.bytes, box_alignment) + wire_.bytes(box);
    const bool takes_runs = directory_.share_a_node(ranks[0], ranks[1]) &&
                            parcel.bytes <= std::numeric_limits<int>::max();
    const bool lone = boxes.size() == 1;
    if (!lone && (!takes_runs || parcel.bytes < large_box * std::ssize(boxes))) return parcel;

    parcel.ordered_by = wire_.order_of(boxes);
    if ((reads_first_ && parcel.mine == source_) || (on_device && !lone)) return parcel;
    parcel.direct = std::ranges::all_of(boxes, [&](const Patch& box) {
      const std::vector<Step> steps = wire_.steps_in(box, parcel.mine, parcel.ordered_by);
      return wire_.travels_as_is(box, parcel.mine) &&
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
      bytes += round_up(bytes_of(box, directory_.fields().at(box.field).types[source_]),
                        message_alignment);
    }
    if (reads_first_) buffer.reserve(exec, bytes);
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
      const Array wire = wire_.array_at(start + at, buffer.memory, box, parcel.ordered_by);
      at = round_up(at + wire_.bytes(box), box_alignment);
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
      const std::int64_t bytes = wire_.bytes(box);
      segments.push_back({static_cast<std::byte*>(part.data), bytes,
                          pack_.entries().parameters.find(part),
                          wire_.steps_in(box, parcel.mine, parcel.ordered_by)});
      gap = round_up(bytes, box_alignment) - bytes;
    }
    return segments;
  }

  const Directory& directory_;
  const Share& share_;
  const Moves& moves_;
  Wire wire_;
  Side source_;
  Side target_;
  /// Whether `pack_` takes all that is read, since the rest would write over some of it.
  bool reads_first_;
  BatchList pack_;
  BatchList local_;
  BatchList unpack_;
  std::vector<Message> sends_;
  std::vector<Message> receives_;
};

}  // namespace

void Buffer::reserve(const Executor& exec, std::int64_t wanted) {
  if (wanted <= bytes) return;
  data = allocate(exec, "restride::exchange", wanted, memory == Memory::pinned);
  bytes = wanted;
}

Route make_route(const Executor& exec, const Directory& directory, const Share& share,
                 const Moves& moves, bool reads_first, std::span<const int> left_out, Room& room) {
  return Router(directory, share, moves, reads_first).make(exec, left_out, room);
}

}  // namespace restride::detail::exchange
