#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

namespace restride::bench {

/// Notices work that has stopped calling `note_progress`, as it does on a hung GPU.
class Watchdog {
 public:
  /// `take_over` gets the reason, on a thread of its own, and must end the process.
  Watchdog(double timeout, std::function<void(const std::string&)> take_over);
  ~Watchdog();
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;

  /// Only `work` is watched: a reader of the console may keep the rest waiting as long as it likes.
  void watch(const std::string& activity, const std::function<void()>& work);

 private:
  void patrol();

  double timeout_;
  std::function<void(const std::string&)> take_over_;
  std::mutex mutex_;
  std::condition_variable ending_;
  bool ended_ = false;
  std::string activity_;  ///< Empty while nothing is watched.
  std::thread thread_{[this] { patrol(); }};
};

}  // namespace restride::bench
