#include <restride/detail/exchange_base.hpp>

#include <algorithm>
#include <optional>
#include <ostream>
#include <utility>

#include "core/text.hpp"
#include "exchange/ranks.hpp"

namespace restride::detail {

using namespace exchange;

class ExchangeState {
 public:
  ExchangeState(std::shared_ptr<const void> space, const Executor& exec, MPI_Comm comm,
                Pieces pieces, const ExchangeOptions& options)
      : space_(std::move(space)), exec_(exec), pieces_(std::move(pieces)), ranks_(comm) {
    const bool on_device = options.buffers == Buffers::device ||
                           (options.buffers == Buffers::automatic && mpi_takes_device_memory());
    buffer_.memory = !exec.on_device() ? Memory::host : on_device ? Memory::device : Memory::pinned;
    Words mine;
    ranks_.together([&] {
      mine = announce(pieces_, options, {exec.on_device(), on_device, Ranks::node()});
    });
    Words all = ranks_.gather(mine);
    ranks_.together([&] {
      directory_.emplace(std::move(all));
      patches_ = find_patches(*directory_, ranks_.rank());
    });
    prepare(Direction::forward);
  }

  void start(Direction direction) {
    if (running_ != nullptr) fail("the exchange has been started, and must finish first");
    const auto index = static_cast<std::size_t>(direction);
    if (!routes_.at(index)) prepare(direction);
    const Route& route = *routes_[index];
    submit(exec_, route.pack);
    // MPI knows nothing of the instance, whose earlier work may still use the messages' memory.
    if (!route.sends.empty() || !route.receives.empty()) exec_.fence();
    ranks_.start(direction);
    running_ = &route;
    submit(exec_, route.local);
  }

  void finish() {
    if (running_ == nullptr) fail("the exchange has not been started");
    ranks_.wait();
    submit(exec_, std::exchange(running_, nullptr)->unpack);
  }

  [[nodiscard]] std::string describe() const {
    const Route& route = *routes_.front();
    const auto messages = [](const std::vector<Message>& list) {
      std::int64_t bytes = 0;
      for (const Message& message : list) bytes += message.bytes;
      return text(
          list.size(), " messages of ", bytes, " bytes in all, ",
          std::count_if(list.begin(), list.end(), [](const Message& m) { return m.direct; }),
          " in place");
    };
    return text("sends ", messages(route.sends), "; receives ", messages(route.receives),
                "; buffers in ", to_string(buffer_.memory), " memory; packs ", route.pack,
                "; keeps ", route.local, "; unpacks ", route.unpack);
  }

 private:
  /// It is kept only if every rank could make its own.
  void prepare(Direction direction) {
    if (!ranks_.agree(static_cast<int>(direction))) fail("the ranks disagree on the direction");
    std::optional<Route> route;
    ranks_.together([&] {
      route = make_route(exec_, *directory_, pieces_, patches_, ranks_.rank(), direction, buffer_);
    });
    ranks_.prepare(*route, direction);
    routes_.at(static_cast<std::size_t>(direction)) = std::move(route);
  }

  std::shared_ptr<const void> space_;
  Executor exec_;
  Pieces pieces_;
  std::optional<Directory> directory_;
  std::vector<Patch> patches_;
  Buffer buffer_{};
  std::array<std::optional<Route>, 3> routes_;
  const Route* running_ = nullptr;
  Ranks ranks_;  ///< Destroyed first, so that messages end before their memory does.
};

ExchangeBase::ExchangeBase(std::shared_ptr<const void> space, const Executor& exec, MPI_Comm comm,
                           std::vector<HeldPiece> to, std::vector<HeldPiece> from,
                           const ExchangeOptions& options)
    : state_(std::make_unique<ExchangeState>(std::move(space), exec, comm,
                                             Pieces{std::move(to), std::move(from)}, options)) {}

ExchangeBase::ExchangeBase(ExchangeBase&& other) noexcept = default;
ExchangeBase& ExchangeBase::operator=(ExchangeBase&& other) noexcept = default;
ExchangeBase::~ExchangeBase() = default;

ExchangeState& ExchangeBase::state() const {
  if (!state_) fail("the exchange has been moved from");
  return *state_;
}

void ExchangeBase::start(Direction direction) { state().start(direction); }
void ExchangeBase::finish() { state().finish(); }

std::string to_string(const ExchangeBase& exchange) { return exchange.state().describe(); }
std::ostream& operator<<(std::ostream& out, const ExchangeBase& exchange) {
  return out << to_string(exchange);
}

}  // namespace restride::detail
