// One rank's work in one direction: a batch that packs, a message a peer, and a batch that unpacks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include <restride/batch_plan.hpp>

#include "exchange/wire.hpp"

namespace restride::detail::exchange {

/// A part of a message.
struct Segment {
  std::byte* data;
  std::int64_t bytes;
  std::uint8_t moves = stays;    ///< With which entry of a run's `Shifts`.
  std::vector<Step> steps = {};  ///< From single bytes on, if it is not contiguous.
};

struct Message {
  int peer;
  std::int64_t bytes;
  bool direct;  ///< It lies in pieces, not in the buffer.
  std::vector<Segment> segments;
};

struct Buffer {
  Memory memory = Memory::host;
  std::int64_t bytes = 0;
  std::shared_ptr<std::byte> data = {};

  /// It is replaced if it is smaller.
  void reserve(const Executor& exec, std::int64_t wanted);
};

/// The directions share it as far as it is large enough.
struct Room {
  Buffer messages;  ///< Those that are packed.
  Buffer kept;      ///< What stays on this rank, if that can't go straight to its place.
};

struct Route {
  BatchPlan pack;
  BatchPlan local;  ///< What stays on this rank.
  BatchPlan unpack;
  std::vector<Message> sends;
  std::vector<Message> receives;
  Room room;
};

/// For all boxes but those of the peers `left_out`, which are in order. If it `reads_first`, the
/// packing takes all that is read. It writes to no piece.
Route make_route(const Executor& exec, const Directory& directory, const Share& share,
                 const Moves& moves, bool reads_first, std::span<const int> left_out, Room& room);

}  // namespace restride::detail::exchange
