#include <restride/detail/exchange_base.hpp>

#include <algorithm>
#include <optional>
#include <ostream>
#include <utility>

#include "core/strides.hpp"
#include "core/text.hpp"
#include "exchange/ranks.hpp"

namespace restride::detail {

using namespace exchange;

namespace {

/// An array that is held for a run.
struct Watched {
  Hold hold;
  bool written;
  std::string name;  ///< Of a DualView.
};

void check_synced(std::span<const Watched> all) {
  for (const auto& [hold, written, name] : all) {
    if (hold.is_stale != nullptr && hold.is_stale(hold.owner.get()))
      fail(name, " is a DualView whose side in the exchange needs a sync");
  }
}

void mark_written(std::span<const Watched> all) {
  for (const auto& [hold, written, name] : all) {
    if (written && hold.mark_modified != nullptr) hold.mark_modified(hold.owner.get());
  }
}

/// One on the side that is read counts as written if a piece of the other side lies in it.
std::vector<Watched> dual_views_in(const Pieces& pieces, Side target) {
  std::vector<Watched> found;
  for (const Side side : {to_side, from_side}) {
    for (int number = 0; number < std::ssize(pieces[side]); ++number) {
      const HeldPiece& piece = pieces[side][number];
      if (piece.hold.is_stale == nullptr) continue;
      const auto meets = [&](const HeldPiece& other) {
        return !is_empty(other.array) && overlap(piece.array, other.array) != Overlap::no;
      };
      found.push_back({piece.hold, side == target || std::ranges::any_of(pieces[target], meets),
                       name_of(pieces, side, number)});
    }
  }
  return found;
}

}  // namespace

class ExchangeState {
 public:
  ExchangeState(Instance instance, MPI_Comm comm, Pieces pieces, const ExchangeOptions& options)
      : home_(std::move(instance)),
        latest_(home_),
        share_{0, std::move(pieces), options.parameters},
        ranks_(comm) {
    share_.rank = ranks_.rank();
    const bool on_device = options.buffers == Buffers::device ||
                           (options.buffers == Buffers::automatic && mpi_takes_device_memory());
    if (home_.exec.on_device())
      room_ = {{on_device ? Memory::device : Memory::pinned}, {Memory::device}};
    Words mine;
    ranks_.together([&] {
      mine = announce(share_.pieces, options, {home_.exec.on_device(), on_device, Ranks::node()});
      share_.detach_parameters();
    });
    Words all = ranks_.gather(mine);
    ranks_.together([&] {
      directory_.emplace(std::move(all));
      share_.patches = find_patches(*directory_, share_.pieces, share_.rank);
    });
    prepare(Direction::forward);
  }

  [[nodiscard]] const Instance& home() const { return home_; }

  /// The arguments must outlast `finish`.
  void start(const Instance& instance, Direction direction, std::span<const Argument> arguments) {
    if (running_ != nullptr) fail("the exchange has been started, and must finish first");
    Ranks::check_running();
    const auto index = static_cast<std::size_t>(direction);
    if (index >= ways_.size()) fail(static_cast<int>(direction), " is no Direction");
    if (!ways_[index]) prepare(direction);
    const auto& [route, dual_views] = *ways_[index];
    shifts_ = route.parameters.shifts_for(arguments);
    check_synced(dual_views);
    turn_to(instance);

    submit(latest_.exec, route.pack, shifts_);
    // MPI knows nothing of the instance, whose earlier work may still use the messages' memory.
    if (!route.sends.empty() || !route.receives.empty()) latest_.exec.fence();
    ranks_.start(direction, shifts_);
    running_ = &*ways_[index];
    submit(latest_.exec, route.local, shifts_);
    mark_written(dual_views);
    for (int k = 0; k < std::ssize(arguments); ++k) {
      if (route.parameters.is_written(k)) arguments[k].mark_modified(arguments[k].object);
    }
  }

  void start(const Instance& instance, Direction direction,
             std::span<const HeldArgument> arguments) {
    arguments_.assign(arguments.begin(), arguments.end());
    start(instance, direction, arguments_);
    for (int k = 0; k < std::ssize(arguments); ++k) {
      const Hold& hold = arguments[k].hold;
      held_.push_back({hold, running_->route.parameters.is_written(k),
                       hold.is_stale != nullptr ? "argument " + std::to_string(k) : ""});
    }
  }

  void finish() {
    if (running_ == nullptr) fail("the exchange has not been started");
    Ranks::check_running();
    // The caller may have synced a DualView since the start, or modified its other side.
    check_synced(running_->dual_views);
    check_synced(held_);
    ranks_.wait();
    const auto& [route, dual_views] = *std::exchange(running_, nullptr);
    submit(latest_.exec, route.unpack, shifts_);
    mark_written(dual_views);
    mark_written(held_);
    held_.clear();
  }

  [[nodiscard]] std::string describe() const {
    const Route& route = ways_.front()->route;
    const auto messages = [](const std::vector<Message>& list) {
      std::int64_t bytes = 0;
      for (const Message& message : list) bytes += message.bytes;
      return text(
          list.size(), " messages of ", bytes, " bytes in all, ",
          std::count_if(list.begin(), list.end(), [](const Message& m) { return m.direct; }),
          " in place");
    };
    return text("sends ", messages(route.sends), "; receives ", messages(route.receives),
                "; buffers in ", to_string(room_.messages.memory), " memory; packs ", route.pack,
                "; keeps ", route.local, "; unpacks ", route.unpack);
  }

 private:
  struct Way {
    Route route;
    std::vector<Watched> dual_views;  ///< Among the pieces that lie in no parameter.
  };

  /// It is kept only if every rank could make its own.
  void prepare(Direction direction) {
    if (!ranks_.agree(static_cast<int>(direction))) fail("the ranks disagree on the direction");
    std::optional<Way> way;
    ranks_.together([&] {
      way = {make_route(home_.exec, *directory_, share_, direction, room_),
             dual_views_in(share_.pieces, Moves(share_, direction).target())};
    });
    ranks_.prepare(ways_.at(static_cast<std::size_t>(direction)).emplace(std::move(*way)).route,
                   direction);
  }

  void turn_to(const Instance& instance) {
    if (instance.space == latest_.space) return;
    // The last run may still be reading the buffers.
    if (room_.messages.bytes + room_.kept.bytes > 0) latest_.exec.fence();
    latest_ = instance;
  }

  Instance home_;
  Instance latest_;
  Share share_;
  std::optional<Directory> directory_;
  Room room_;
  std::array<std::optional<Way>, direction_count> ways_;
  const Way* running_ = nullptr;
  Shifts shifts_;
  std::vector<Argument> arguments_;  ///< Used only within `start`, which so allocates no list.
  std::vector<Watched> held_;
  Ranks ranks_;  ///< Destroyed first, so that messages end before their memory does.
};

ExchangeBase::ExchangeBase(Instance instance, MPI_Comm comm, std::vector<HeldPiece> to,
                           std::vector<HeldPiece> from, const ExchangeOptions& options)
    : state_(std::make_unique<ExchangeState>(std::move(instance), comm,
                                             Pieces{std::move(to), std::move(from)}, options)) {}

ExchangeBase::ExchangeBase(ExchangeBase&& other) noexcept = default;
ExchangeBase& ExchangeBase::operator=(ExchangeBase&& other) noexcept = default;
ExchangeBase::~ExchangeBase() = default;

ExchangeState& ExchangeBase::state() const {
  if (!state_) fail("the exchange has been moved from");
  return *state_;
}

void ExchangeBase::start(Direction direction, const ListOf<HeldArgument>& arguments) {
  start_on(state().home(), direction, arguments.items());
}

void ExchangeBase::run(Direction direction, const ListOf<Argument>& arguments) {
  run_on(state().home(), direction, arguments.items());
}

void ExchangeBase::start_on(const Instance& instance, Direction direction,
                            std::span<const HeldArgument> arguments) {
  state().start(instance, direction, arguments);
}

void ExchangeBase::run_on(const Instance& instance, Direction direction,
                          std::span<const Argument> arguments) {
  state().start(instance, direction, arguments);
  finish();
}

void ExchangeBase::finish() { state().finish(); }

std::string to_string(const ExchangeBase& exchange) { return exchange.state().describe(); }
std::ostream& operator<<(std::ostream& out, const ExchangeBase& exchange) {
  return out << to_string(exchange);
}

}  // namespace restride::detail
