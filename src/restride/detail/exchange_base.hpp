// An Exchange without what needs Kokkos.
#pragma once

#include <mpi.h>

#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <restride/detail/executor.hpp>
#include <restride/detail/piece.hpp>

namespace restride::detail {

class ExchangeState;

/// A copy of an execution space instance of any type.
struct Instance {
  template <ExecutionSpace Space>
  explicit Instance(const Space& given)
      : space(std::make_shared<const Space>(given)),
        exec(*static_cast<const Space*>(space.get())) {}
  /// One that outlasts the exchange.
  explicit Instance(const Executor& lasting) : exec(lasting) {}

  std::shared_ptr<const void> space;
  Executor exec;
};

class ExchangeBase {
 public:
  ExchangeBase(ExchangeBase&& other) noexcept;
  ExchangeBase& operator=(ExchangeBase&& other) noexcept;
  /// Waits for messages that are still under way.
  ~ExchangeBase();

  /// Waits for the instance's earlier work if there are messages, sends them, and queues what stays
  /// on this rank. It takes an array for each parameter, in a braced list or a container, and keeps
  /// them alive until `finish`. One that is unlike its parameter throws, here and on the peers.
  void start(Direction direction = Direction::forward, const ListOf<HeldArgument>& arguments = {});
  /// Drives the messages, and tells whether they have arrived, so that `finish` would not wait.
  bool test();
  /// Waits for the messages, and queues their unpacking.
  void finish();
  /// Starts and finishes, and moves large messages in rounds.
  void run(Direction direction = Direction::forward, const ListOf<Argument>& arguments = {});

  /// The same, for this once on another instance of the same device, or of the host.
  template <ExecutionSpace Space>
  void start(const Space& exec, Direction direction = Direction::forward,
             const ListOf<HeldArgument>& arguments = {}) {
    start_on(Instance(exec), direction, arguments.items());
  }
  template <ExecutionSpace Space>
  void run(const Space& exec, Direction direction = Direction::forward,
           const ListOf<Argument>& arguments = {}) {
    run_on(Instance(exec), direction, arguments.items());
  }

  /// One line for people to read, on this rank's forward direction. Its wording may change.
  friend std::string to_string(const ExchangeBase& exchange);

 protected:
  ExchangeBase(Instance instance, bool (*kokkos_is_running)(), MPI_Comm comm,
               std::vector<HeldPiece> to, std::vector<HeldPiece> from,
               const ExchangeOptions& options);

 private:
  [[nodiscard]] ExchangeState& state() const;
  void start_on(const Instance& instance, Direction direction,
                std::span<const HeldArgument> arguments);
  void run_on(const Instance& instance, Direction direction, std::span<const Argument> arguments);

  std::unique_ptr<ExchangeState> state_;
};

std::string to_string(const ExchangeBase& exchange);
std::ostream& operator<<(std::ostream& out, const ExchangeBase& exchange);

}  // namespace restride::detail
