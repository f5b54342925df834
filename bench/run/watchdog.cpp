#include "run/watchdog.hpp"

#include <fmt/format.h>

#include <chrono>
#include <limits>
#include <utility>

#include "measure/progress.hpp"

namespace restride::bench {

Watchdog::Watchdog(double timeout, std::function<void(const std::string&)> take_over)
    : timeout_(timeout), take_over_(std::move(take_over)) {}

Watchdog::~Watchdog() {
  {
    const std::lock_guard lock(mutex_);
    ended_ = true;
  }
  ending_.notify_one();
  thread_.join();
}

void Watchdog::watch(const std::string& activity, const std::function<void()>& work) {
  const auto announce = [&](const std::string& what) {
    const std::lock_guard lock(mutex_);
    note_progress();
    activity_ = what;
  };
  announce(activity);
  try {
    work();
  } catch (...) {
    announce({});
    throw;
  }
  announce({});
}

// It counts its rounds rather than read a clock, so that a suspended job isn't taken for hung.
void Watchdog::patrol() {
  constexpr std::chrono::duration<double> round(0.1);
  is_watchdog = true;
  std::unique_lock lock(mutex_);
  std::int64_t seen = 0;
  for (double idle = 0; !ending_.wait_for(lock, round, [&] { return ended_; });) {
    const std::int64_t before = std::exchange(seen, progress.load());
    idle = seen != before || activity_.empty() ? 0 : idle + round.count();
    if (idle >= timeout_ &&
        progress.compare_exchange_strong(seen, std::numeric_limits<std::int64_t>::min())) {
      take_over_(fmt::format("hung for {} s in {}", timeout_, activity_));
    }
  }
}

}  // namespace restride::bench
