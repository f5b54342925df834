// Cuts large boxes into slices, each of which is packed, sent and unpacked by itself.
#pragma once

#include <cstdint>
#include <vector>

#include "batch/entries.hpp"
#include "dispatch/launch.hpp"
#include "exchange/wire.hpp"

namespace restride::detail::exchange {

/// The most that a slice has. With a quarter of it, those that transpose take up to 25% longer.
inline constexpr std::int64_t most_slice_bytes = 1 << 20;

/// What the exchanges that are set up next will use. Tests lower it.
std::int64_t& slice_bytes_in_use();

/// The peers with which slices pay: those whose boxes are large, and not all contiguous on both
/// sides. Two ranks always say the same of each other. They are in the order of ranks.
std::vector<int> sliced_peers(const Directory& directory, const Share& share);

/// All that a rank sends, or all that it receives, in the order in which its peers take it.
class Slices {
 public:
  struct Slice {
    int peer;
    int bytes;
    bool is_message;  ///< MPI could take it from where it lies.
    Entry entry;
  };

  Slices(const Executor& exec, const Directory& directory, const Share& share, const Moves& moves,
         std::span<const int> peers, bool sends);

  [[nodiscard]] std::span<const Slice> all() const { return list_; }

  /// Where it lies in its piece.
  [[nodiscard]] std::byte* address_of(const Slice& slice, const Shifts& shifts) const;

  /// Packs it into `slot`, or unpacks it from there.
  void move(const Executor& exec, const Slice& slice, std::byte* slot, const Shifts& shifts) const;

 private:
  struct Plan {
    Launches launches;
    Scalars scalars;
  };

  int in_piece_;  ///< That operand. The other is the slot.
  std::vector<Slice> list_;
  std::vector<Plan> plans_;  ///< For each kind of entry. The slices of a box are of few kinds.
};

}  // namespace restride::detail::exchange
