// An Exchange without its templates.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

#include <restride/detail/executor.hpp>
#include <restride/detail/piece.hpp>

namespace restride::detail {

class ExchangeState;

class ExchangeBase {
 public:
  ExchangeBase(ExchangeBase&& other) noexcept;
  ExchangeBase& operator=(ExchangeBase&& other) noexcept;
  /// Waits for messages that are still under way.
  ~ExchangeBase();

  /// Waits for the instance's earlier work if there are messages, sends them, and queues what stays
  /// on this rank. The first use of `backward` or `fold` sets that direction up, on all ranks
  /// together.
  void start(Direction direction = Direction::forward);
  /// Waits for the messages, and queues their unpacking.
  void finish();
  void run(Direction direction = Direction::forward) {
    start(direction);
    finish();
  }

  /// One line for people to read, on this rank's forward direction. Its wording may change.
  friend std::string to_string(const ExchangeBase& exchange);

 protected:
  /// `space` is the instance that `exec` refers to.
  ExchangeBase(std::shared_ptr<const void> space, const Executor& exec, MPI_Comm comm,
               std::vector<HeldPiece> to, std::vector<HeldPiece> from,
               const ExchangeOptions& options);

 private:
  [[nodiscard]] ExchangeState& state() const;

  std::unique_ptr<ExchangeState> state_;
};

std::string to_string(const ExchangeBase& exchange);
std::ostream& operator<<(std::ostream& out, const ExchangeBase& exchange);

}  // namespace restride::detail
