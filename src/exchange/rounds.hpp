// Moves slices through a few slots, so that packing, sending and unpacking overlap and stay in
// cache. Within a node the slots lie in the window, and the receiver unpacks from the sender's.
//
// Both ranks must stay in the call until the last slice, which `start` and `finish` don't. So each
// run begins with a greeting, which says whether this rank offers rounds, and in which direction.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "exchange/calls.hpp"
#include "exchange/ranks.hpp"
#include "exchange/route.hpp"
#include "exchange/slices.hpp"

namespace restride::detail::exchange {

class Rounds {
 public:
  /// The slices that a rank has under way, each way.
  static constexpr std::size_t depth = 4;

  /// All ranks call this together.
  Rounds(Line line, const Directory& directory, std::vector<int> peers);

  [[nodiscard]] std::span<const int> peers() const { return peers_; }
  [[nodiscard]] std::int64_t slice_bytes() const { return slice_bytes_; }
  /// Whether the peer's slices pass through the window.
  [[nodiscard]] bool shares_slots_with(int peer) const;

  /// Allocates what a run needs, the first time.
  void reserve_slots(const Executor& exec);

  void greet(std::optional<Direction> offer);
  /// Drives the greetings.
  bool is_greeted() { return have_ended(greetings_); }
  /// Waits for them, and returns the peers that made the same offer.
  std::span<const int> await_partners();

  /// With those partners. On return all slices have been unpacked, and the slots are free.
  void run(const Executor& exec, const Slices& sent, const Slices& received, const Shifts& shifts);

 private:
  class Run;

  Line line_;
  std::vector<int> peers_;
  std::int64_t slice_bytes_;
  Buffer slots_;

  int offer_ = 0;
  std::vector<int> their_offers_;
  std::vector<MPI_Request> greetings_;
  std::vector<int> partners_;
  std::array<std::vector<const Slices::Slice*>, 2> queues_;
};

}  // namespace restride::detail::exchange
