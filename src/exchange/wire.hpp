// How a box lies in a message. Both of its ranks work out the same.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "exchange/moves.hpp"

namespace restride::detail::exchange {

/// So many of what the steps before it make, this many bytes apart.
struct Step {
  int count;
  std::int64_t stride;
};

std::int64_t bytes_of(const Patch& patch, ElementType type);

/// A box is dense there, with its axes in the order that they have on the side `ordered_by`.
class Wire {
 public:
  Wire(const Directory& directory, const Moves& moves) : directory_(directory), moves_(moves) {}

  /// The narrower type, unless that would round twice or round before a fold.
  [[nodiscard]] ElementType type_of(const Patch& patch) const;
  [[nodiscard]] std::int64_t bytes(const Patch& patch) const {
    return bytes_of(patch, type_of(patch));
  }

  /// The source, unless only the target could then do without packing.
  [[nodiscard]] Side order_of(std::span<const Patch> boxes) const;

  [[nodiscard]] Array array_at(std::byte* data, Memory memory, const Patch& patch,
                               Side ordered_by) const;

  /// Of the piece that the box lies in, in bytes.
  [[nodiscard]] Indices strides_in(const Patch& patch, Side side) const {
    return listed(patch, side).strides;
  }

  /// How that side is gone through in the message's order, from single bytes on. None if it is
  /// contiguous. A count may overflow only if the box has 2^31 bytes.
  [[nodiscard]] std::vector<Step> steps_in(const Patch& patch, Side side, Side ordered_by) const;

  /// Whether MPI may be given that side's own memory.
  [[nodiscard]] bool travels_as_is(const Patch& patch, Side side) const;

  /// Whether that memory is the very message.
  [[nodiscard]] bool is_message(const Patch& patch, Side side, Side ordered_by) const {
    return travels_as_is(patch, side) && steps_in(patch, side, ordered_by).empty();
  }

 private:
  [[nodiscard]] Listed listed(const Patch& patch, Side side) const;
  [[nodiscard]] Words strides_of(const Patch& patch, Side ordered_by) const;

  const Directory& directory_;
  const Moves& moves_;
};

}  // namespace restride::detail::exchange
