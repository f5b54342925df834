// An exchange, for every language: what it has planned, and the run that is under way.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <restride/detail/exchange_base.hpp>

#include "exchange/mail.hpp"
#include "exchange/rounds.hpp"

namespace restride::detail::exchange {

class State {
 public:
  /// Reads a run's arguments. If it throws, the peers are told.
  using Bind = std::function<Shifts(const Parameters&)>;

  /// All ranks call this together. A `mistake` that one has met already is thrown on all.
  State(Instance instance, MPI_Comm comm, Pieces pieces, const ExchangeOptions& options,
        const std::string& mistake = {});
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State();

  [[nodiscard]] const Instance& home() const { return home_; }
  [[nodiscard]] const Pieces& pieces() const { return share_.pieces; }

  /// If the caller `stays` until the finish, large messages move here and now, in rounds.
  void start(const Instance& instance, Direction direction, const Bind& bind, bool stays);
  bool test();
  /// On the instance that was last turned to, as a start does.
  void finish();
  void turn_to(const Instance& instance);

  [[nodiscard]] bool is_running() const { return running_ != nullptr; }
  /// Of the run that has been started.
  [[nodiscard]] const Parameters& parameters() const { return way_->parameters; }

  [[nodiscard]] std::string describe() const;

 private:
  /// All that does not move in rounds.
  struct Post {
    std::vector<int> partners;  ///< The peers that it leaves out.
    Route route;
    std::vector<Letter> letters;
  };

  /// A direction. Its plans are made when they are first needed, by this rank alone.
  struct Way {
    std::string mistake;  ///< The same on all ranks.
    bool reads_first = false;
    Parameters parameters;
    std::optional<Post> whole;
    std::optional<Post> rest;
    std::optional<Slices> sent;
    std::optional<Slices> received;
  };

  [[nodiscard]] Way& way_of(Direction direction);
  [[nodiscard]] std::vector<int> peers_but(std::span<const int> partners) const;
  /// False if this rank can't work in rounds.
  bool plan_rounds(Direction direction);
  Post& plan_post(Direction direction, std::span<const int> partners);
  /// Tells the peers that this rank takes no part, and waits for them.
  void refuse(std::span<const int> partners);
  bool has_arrived();

  Instance home_;
  Instance latest_;
  Line line_;
  Share share_;
  std::optional<Directory> directory_;  ///< Of this rank and its peers.
  std::vector<int> peers_;
  Room room_;
  std::array<Way, direction_count> ways_;
  Mail mail_{line_};
  std::optional<Rounds> rounds_;

  const Way* way_ = nullptr;
  const Post* running_ = nullptr;
  Shifts shifts_;
};

}  // namespace restride::detail::exchange
