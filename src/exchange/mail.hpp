// The letters of one run, and how ranks find out that they mean different things by it.
//
// Two peers send each other one letter in every run, if only an empty one, so neither gets more
// than a run ahead. Its tag tells the direction, and whether the run's number is odd. A rank that
// waits for long looks for a letter of the same run with another direction.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "exchange/letter.hpp"
#include "exchange/ranks.hpp"

namespace restride::detail::exchange {

/// In place of a direction: the rank has thrown an error, and takes no part in this run.
inline constexpr auto refusal = static_cast<Direction>(direction_count);

/// One from each peer, and then one to each. All three lists are in the order of ranks.
std::vector<Letter> letters_for(int rank, std::span<const int> peers,
                                std::span<const Message> receives = {},
                                std::span<const Message> sends = {});

class Mail {
 public:
  explicit Mail(Line line) : line_(std::move(line)) {}

  /// The letters must last until they have arrived.
  void start(Direction direction, std::span<Letter> letters, const Shifts& shifts);
  /// Drives the messages. Those of a peer that disagrees are thrown away.
  bool has_arrived();

  /// Of the last run, once it has arrived. Empty if all peers agreed.
  [[nodiscard]] const std::string& disagreement() const { return disagreement_; }

 private:
  [[nodiscard]] int tag_of(Direction direction) const;
  void look_for_other_directions(std::size_t letter);

  Line line_;
  bool odd_ = false;
  Direction direction_ = refusal;
  std::span<Letter> letters_;
  std::vector<MPI_Request> under_way_;  ///< For each letter.
  double next_look_ = 0;                ///< In MPI's time; 0 until it first has to wait.
  std::string disagreement_;
  std::vector<std::vector<std::byte>> waste_;
};

}  // namespace restride::detail::exchange
