#include "measure/space.hpp"

#include <chrono>

namespace restride::bench {

double wall_time(Space& space, const Task& task) {
  space.fence();
  const double start = now();
  task();
  space.fence();
  return now() - start;
}

double now() {
  using Clock = std::chrono::steady_clock;
  static const Clock::time_point origin = Clock::now();
  return std::chrono::duration<double>(Clock::now() - origin).count();
}

}  // namespace restride::bench
