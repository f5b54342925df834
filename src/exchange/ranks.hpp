// What the ranks of a communicator do together, for all of its exchanges.
#pragma once

#include <mpi.h>

#include <functional>
#include <memory>
#include <string>

#include "exchange/directory.hpp"
#include "exchange/window.hpp"

namespace restride::detail::exchange {

class Ranks;

/// An exchange's place on the communicator: some tags that no other has or will have.
struct Line {
  /// Letters take the tags before these.
  enum Tag { greeting = 12, slice, receipt, count };

  /// All ranks of `comm` make theirs together.
  explicit Line(MPI_Comm comm);

  std::shared_ptr<Ranks> ranks;
  int first_tag = 0;
};

/// One duplicate of the caller's communicator, which that and the exchanges keep alive.
class Ranks {
 public:
  explicit Ranks(MPI_Comm comm);
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks();

  [[nodiscard]] MPI_Comm comm() const { return comm_; }
  [[nodiscard]] int rank() const { return rank_; }
  /// It closes when the caller frees the communicator, since that is done by all ranks together.
  [[nodiscard]] Window& window() { return window_; }

  /// Every rank does its step. If any throws, all get the lowest one's message.
  [[nodiscard]] std::string first_mistake(const std::function<void()>& step) const;
  /// The same, and all throw it as an `Error`.
  void together(const std::function<void()>& step) const;

  /// Whether any rank passed true.
  [[nodiscard]] bool any(bool mine) const;

  /// Every rank's words, end to end.
  [[nodiscard]] Words gather(const Words& mine) const;

  /// Tells the ranks of one node from the others.
  [[nodiscard]] static std::int64_t node();

 private:
  friend Line;

  [[nodiscard]] int least(int mine) const;

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  int tags_left_ = 0;
  Window window_;
};

}  // namespace restride::detail::exchange
