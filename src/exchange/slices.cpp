#include "exchange/slices.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <numeric>
#include <utility>

#include "core/integers.hpp"

namespace restride::detail::exchange {
namespace {

/// Halves the box until it fits, each time along the axis that is longest on the side where it is
/// shorter. That leaves both sides the longest runs.
Words slice_extents(const Wire& wire, const Patch& box, std::int64_t most_bytes) {
  constexpr std::int64_t whole_lines = 16;
  Patch slice = box;
  const std::span extents = std::span(slice.numbers).first(box.extents().size());
  const Indices to = wire.strides_in(box, to_side);
  const Indices from = wire.strides_in(box, from_side);
  while (wire.bytes(slice) > most_bytes) {
    const auto length = [&](std::size_t k) {
      return extents[k] > 1 ? extents[k] * std::min(std::abs(to[k]), std::abs(from[k])) : -1;
    };
    std::size_t longest = 0;
    for (std::size_t k = 1; k < extents.size(); ++k) {
      if (length(k) > length(longest)) longest = k;
    }
    const std::int64_t half = ceil_div(extents[longest], 2);
    extents[longest] = half > 4 * whole_lines ? round_up(half, whole_lines) : half;
  }
  return {extents.begin(), extents.end()};
}

/// In the order of these strides.
template <class Visit>
void for_each_slice(const Patch& box, const Words& most, Indices strides, const Visit& visit) {
  const std::size_t axes = most.size();
  Words counts(axes);
  for (std::size_t k = 0; k < axes; ++k) counts[k] = ceil_div(box.extents()[k], most[k]);
  const Words periods = dense_like(strides, counts, 1);
  const std::int64_t total =
      std::accumulate(counts.begin(), counts.end(), std::int64_t{1}, std::multiplies<>());
  Patch slice = box;
  for (std::int64_t number = 0; number < total; ++number) {
    for (std::size_t k = 0; k < axes; ++k) {
      const std::int64_t first = counts[k] > 1 ? number / periods[k] % counts[k] * most[k] : 0;
      slice.numbers[k] = std::min(most[k], box.extents()[k] - first);
      for (const Side side : {to_side, from_side})
        slice.numbers[(1 + side) * axes + k] = box.start(side)[k] + first;
    }
    visit(slice);
  }
}

}  // namespace

std::int64_t& slice_bytes_in_use() {
  static std::int64_t bytes = most_slice_bytes;
  return bytes;
}

std::vector<int> sliced_peers(const Directory& directory, const Share& share) {
  struct Tally {
    std::int64_t surplus = 0;  ///< Of the boxes' bytes, over the least that pays for each.
    bool packs = false;
    bool fits = true;
  };
  const Moves moves(share, Direction::forward);
  const Wire wire(directory, moves);
  std::map<int, Tally> tallies;
  for (const Patch& box : share.patches) {
    if (box.ranks[0] == box.ranks[1]) continue;
    const auto& [to, from] = directory.fields().at(box.field).types;
    const std::int64_t most = directory.slice_bytes(box.ranks);
    Tally& tally = tallies[share.peer_of(box)];
    // Through the window a slice saves a copy, and waits for no network.
    const bool near = directory.share_a_node(box.ranks[0], box.ranks[1]);
    tally.surplus += wire.bytes(box) - most / (near ? 32 : 2);
    tally.packs = tally.packs || !wire.is_message(box, from_side, from_side) ||
                  !wire.is_message(box, to_side, from_side);
    tally.fits = tally.fits && std::max(to.size, from.size) <= most;
  }
  std::vector<int> peers;
  for (const auto& [peer, tally] : tallies) {
    if (tally.surplus >= 0 && tally.packs && tally.fits) peers.push_back(peer);
  }
  return peers;
}

Slices::Slices(const Executor& exec, const Directory& directory, const Share& share,
               const Moves& moves, std::span<const int> peers, bool sends)
    : in_piece_(sends ? src_operand : dst_operand) {
  const Wire wire(directory, moves);
  const Side mine = sends ? moves.source() : moves.target();
  BatchList batch{std::span<const Parameter>(share.parameters)};
  std::int64_t bytes = 0;
  for (const Patch& box : share.patches) {
    const int peer = share.peer_of(box);
    if (box.ranks[mine] != share.rank || !std::ranges::binary_search(peers, peer)) continue;
    bytes += wire.bytes(box);
    const Words extents = slice_extents(wire, box, directory.slice_bytes(box.ranks));
    for_each_slice(box, extents, wire.strides_in(box, moves.target()), [&](const Patch& slice) {
      const Side order = wire.order_of({&slice, 1});
      const Array slot = wire.array_at(nowhere(), Memory::host, slice, order);
      sends ? moves.pass(batch, slice, slot, moves.part_of(slice, mine))
            : moves.deliver(batch, slice, slot);
      list_.push_back({peer, static_cast<int>(wire.bytes(slice)),
                       wire.is_message(slice, mine, order), batch.entries().list.back()});
    });
  }
  // At its k-th turn a rank sends k ranks up and receives from k ranks down, counting round. Then
  // no ring of ranks can wait for each other.
  std::ranges::stable_sort(list_, {}, [&](const Slice& slice) {
    return static_cast<unsigned>(sends ? slice.peer - share.rank : share.rank - slice.peer);
  });
  for (const auto& [problem, scalars] : batch.entries().kinds) {
    const Request request{.options = {},
                          .concurrency = exec.concurrency(),
                          .parts = ceil_div(2 * bytes, problem.bytes()),
                          .gpu = &exec.gpu()};
    Plan& plan = plans_.emplace_back(Plan{plan_launches(problem, request), scalars});
    // What is packed is read at once.
    for (Launch& launch : plan.launches) launch.on_cpu.streaming &= !sends;
  }
}

std::byte* Slices::address_of(const Slice& slice, const Shifts& shifts) const {
  return slice.entry.data[in_piece_] + shifts.of[slice.entry.moves[in_piece_]];
}

void Slices::move(const Executor& exec, const Slice& slice, std::byte* slot,
                  const Shifts& shifts) const {
  const auto& [launches, scalars] = plans_[slice.entry.kind];
  Arguments arguments{{slot, slot, slot}, scalars};
  arguments.data[in_piece_] = address_of(slice, shifts);
  enqueue(exec, launches, arguments);
}

}  // namespace restride::detail::exchange
