// One rank's work in one direction: a batch that packs, a message a peer, and a batch that unpacks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include <restride/batch_plan.hpp>

#include "exchange/patches.hpp"

namespace restride::detail::exchange {

/// So many of what the steps before it make, this many bytes apart.
struct Step {
  int count;
  std::int64_t stride;
};

struct Message {
  int peer;
  std::byte* data;
  std::int64_t bytes;
  bool direct;              ///< It lies in a piece, not in the buffer.
  std::vector<Step> steps;  ///< From single bytes on, if it is not contiguous.
};

/// The memory of the packed messages, which the directions share as far as it is large enough.
struct Buffer {
  Memory memory;
  std::int64_t bytes = 0;
  std::shared_ptr<std::byte> data = {};
};

struct Route {
  BatchPlan pack;
  BatchPlan local;  ///< What stays on this rank.
  BatchPlan unpack;
  std::vector<Message> sends;
  std::vector<Message> receives;
  std::shared_ptr<std::byte> buffer;
};

/// Throws `Error` for whatever this rank can't do in that direction. It writes to no piece.
Route make_route(const Executor& exec, const Directory& directory, const Pieces& pieces,
                 std::span<const Patch> patches, int rank, Direction direction, Buffer& buffer);

}  // namespace restride::detail::exchange
