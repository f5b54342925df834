#include "measure/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>

#include "measure/progress.hpp"
#include "measure/space.hpp"

namespace restride::bench {
namespace {

constexpr int max_samples = 1000;

// For normal noise: sigma over the median absolute deviation, and the standard error of a median
// over that of a mean.
constexpr double sigma_per_deviation = 1.4826;
constexpr double median_inefficiency = 1.2533;

/// How long this thread has been ready to run while others had its core; 0 if Linux doesn't say.
double seconds_preempted() {
  double running = 0;
  double waiting = 0;
  std::ifstream("/proc/thread-self/schedstat") >> running >> waiting;
  return waiting / 1e9;
}

}  // namespace

double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return values.size() % 2 == 1 ? *middle
                                : (*middle + *std::max_element(values.begin(), middle)) / 2;
}

Timing summarize(const std::vector<double>& samples) {
  const double median = median_of(samples);
  std::vector<double> deviations = samples;
  for (double& deviation : deviations) deviation = std::fabs(deviation - median);
  const auto [min, max] = std::minmax_element(samples.begin(), samples.end());
  return {median, median > 0 ? sigma_per_deviation * median_of(deviations) / median : 0, *min, *max,
          static_cast<int>(samples.size())};
}

double standard_error(const Timing& timing) {
  return median_inefficiency * timing.spread / std::sqrt(std::max(timing.samples, 1));
}

Timing sample(const Sampling& sampling, const std::function<double()>& take,
              const std::function<double(double)>& agree) {
  const double start = now();
  const double preempted = seconds_preempted();
  std::vector<double> samples;
  Timing timing;
  for (bool enough = false; !enough;) {
    note_progress();
    samples.push_back(take());
    if (std::ssize(samples) < sampling.min_samples) continue;
    timing = summarize(samples);
    enough = standard_error(timing) <= sampling.noise || timing.samples >= max_samples ||
             agree(now() - start) >= sampling.max_time;
  }
  const double lost = seconds_preempted() - preempted;
  timing.preempted = lost / (now() - start);
  return timing;
}

}  // namespace restride::bench
