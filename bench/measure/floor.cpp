#include "measure/floor.hpp"

#include "errors.hpp"
#include "measure/sampling.hpp"

namespace restride::bench {

double measure_copy_rate(Space& space) {
  // Long enough that the launch is about a hundredth of it.
  constexpr std::int64_t bytes = std::int64_t{512} << 20;
  try {
    std::byte* buffer = space.buffer(Memory::device, 2 * bytes);
    space.fill(buffer, 2 * bytes, {});
    const Task copy = [&] { space.copy(buffer + bytes, buffer, bytes); };
    const Timing timing = sample({.max_time = 0}, [&] { return space.time(copy, true); });
    return 2 * static_cast<double>(bytes) / timing.median;
  } catch (const Skip&) {
    return 0;
  }
}

double floor_seconds(std::int64_t bytes, double copy_rate) {
  constexpr double launch_seconds = 4e-6;
  return launch_seconds + static_cast<double>(bytes) / copy_rate;
}

}  // namespace restride::bench
