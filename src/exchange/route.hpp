// One rank's work in one direction: a batch that packs, a message a peer, and a batch that unpacks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include <restride/batch_plan.hpp>

#include "exchange/moves.hpp"

namespace restride::detail::exchange {

/// So many of what the steps before it make, this many bytes apart.
struct Step {
  int count;
  std::int64_t stride;
};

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
  Parameters parameters;  ///< Their check of a run's arguments serves the batches and the messages.
  Room room;
};

/// Throws `Error` for whatever this rank can't do in that direction. It writes to no piece.
Route make_route(const Executor& exec, const Directory& directory, const Share& share,
                 Direction direction, Room& room);

}  // namespace restride::detail::exchange
