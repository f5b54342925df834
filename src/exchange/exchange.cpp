#include <restride/detail/exchange_base.hpp>

#include <algorithm>
#include <functional>
#include <ostream>
#include <utility>

#include "core/strides.hpp"
#include "core/text.hpp"
#include "exchange/state.hpp"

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

/// Adds what only Kokkos's containers need: it keeps them alive, and their flags true.
class ExchangeState {
 public:
  ExchangeState(Instance instance, bool (*kokkos_is_running)(), MPI_Comm comm, Pieces pieces,
                const ExchangeOptions& options)
      : kokkos_is_running_(kokkos_is_running),
        state_(std::move(instance), comm, std::move(pieces), options),
        dual_views_{dual_views_in(state_.pieces(), to_side),
                    dual_views_in(state_.pieces(), from_side)} {}

  [[nodiscard]] const State& core() const { return state_; }

  /// The arguments must outlast `finish`.
  void start(const Instance& instance, Direction direction, std::span<const Argument> arguments,
             bool stays) {
    const Side target = direction == Direction::forward ? to_side : from_side;
    const auto bind = [&](const Parameters& parameters) {
      require_kokkos();
      check_synced(dual_views_[target]);
      return parameters.shifts_for(arguments);
    };
    state_.start(instance, direction, std::ref(bind), stays);
    target_ = target;
    mark_written(dual_views_[target]);
    for (int k = 0; k < std::ssize(arguments); ++k) {
      if (state_.parameters().is_written(k)) arguments[k].mark_modified(arguments[k].object);
    }
  }

  void start(const Instance& instance, Direction direction,
             std::span<const HeldArgument> arguments) {
    arguments_.assign(arguments.begin(), arguments.end());
    start(instance, direction, arguments_, false);
    for (int k = 0; k < std::ssize(arguments); ++k) {
      const Hold& hold = arguments[k].hold;
      held_.push_back({hold, state_.parameters().is_written(k),
                       hold.is_stale != nullptr ? "argument " + std::to_string(k) : ""});
    }
  }

  bool test() { return state_.test(); }

  void finish() {
    require_kokkos();
    // The caller may have synced a DualView since the start, or modified its other side.
    if (state_.is_running()) check_synced(dual_views_[target_]);
    check_synced(held_);
    try {
      state_.finish();
    } catch (const Error&) {
      if (!state_.is_running()) held_.clear();
      throw;
    }
    mark_written(dual_views_[target_]);
    mark_written(held_);
    held_.clear();
  }

 private:
  void require_kokkos() const {
    if (!kokkos_is_running_()) fail("an exchange must run before Kokkos::finalize");
  }

  bool (*kokkos_is_running_)();
  std::vector<Argument> arguments_;  ///< Used only within `start`, which so allocates no list.
  std::vector<Watched> held_;
  State state_;  ///< Destroyed before those, so that messages end before their memory does.
  /// Among the pieces that lie in no parameter, for each side as the target.
  std::array<std::vector<Watched>, 2> dual_views_;
  Side target_ = to_side;
};

ExchangeBase::ExchangeBase(Instance instance, bool (*kokkos_is_running)(), MPI_Comm comm,
                           std::vector<HeldPiece> to, std::vector<HeldPiece> from,
                           const ExchangeOptions& options)
    : state_(std::make_unique<ExchangeState>(std::move(instance), kokkos_is_running, comm,
                                             Pieces{std::move(to), std::move(from)}, options)) {}

ExchangeBase::ExchangeBase(ExchangeBase&& other) noexcept = default;
ExchangeBase& ExchangeBase::operator=(ExchangeBase&& other) noexcept = default;
ExchangeBase::~ExchangeBase() = default;

ExchangeState& ExchangeBase::state() const {
  if (!state_) fail("the exchange has been moved from");
  return *state_;
}

void ExchangeBase::start(Direction direction, const ListOf<HeldArgument>& arguments) {
  start_on(state().core().home(), direction, arguments.items());
}

void ExchangeBase::run(Direction direction, const ListOf<Argument>& arguments) {
  run_on(state().core().home(), direction, arguments.items());
}

void ExchangeBase::start_on(const Instance& instance, Direction direction,
                            std::span<const HeldArgument> arguments) {
  state().start(instance, direction, arguments);
}

void ExchangeBase::run_on(const Instance& instance, Direction direction,
                          std::span<const Argument> arguments) {
  state().start(instance, direction, arguments, true);
  finish();
}

bool ExchangeBase::test() { return state().test(); }
void ExchangeBase::finish() { state().finish(); }

std::string to_string(const ExchangeBase& exchange) { return exchange.state().core().describe(); }
std::ostream& operator<<(std::ostream& out, const ExchangeBase& exchange) {
  return out << to_string(exchange);
}

}  // namespace restride::detail
