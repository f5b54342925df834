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

std::optional<std::int64_t> first_difference(Space& space, const std::byte* a, const std::byte* b,
                                             std::int64_t bytes) {
  if (bytes == 0 || space.equal(a, b, bytes)) return {};
  std::int64_t same = 0;
  while (bytes - same > 1) {
    const std::int64_t middle = (same + bytes) / 2;
    (space.equal(a, b, middle) ? same : bytes) = middle;
  }
  return same;
}

double now() {
  using Clock = std::chrono::steady_clock;
  static const Clock::time_point origin = Clock::now();
  return std::chrono::duration<double>(Clock::now() - origin).count();
}

}  // namespace restride::bench
