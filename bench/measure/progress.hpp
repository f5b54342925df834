// Signs of life from the thread that measures, for a watchdog.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <thread>

namespace restride::bench {

/// A watchdog that takes the run over makes this negative, for good.
inline std::atomic<std::int64_t> progress = 0;
inline thread_local bool is_watchdog = false;

/// Never returns to a thread that was given up, so that it leaves the run to the watchdog.
inline void note_progress() {
  if (is_watchdog || progress++ >= 0) return;
  for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
}

}  // namespace restride::bench
