#pragma once

#include <functional>
#include <vector>

namespace restride::bench {

struct Sampling {
  bool hot = false;
  double noise = 0.003;   ///< Stop once the median's relative standard error is below this,
  double max_time = 0.2;  ///< or after this many seconds,
  int min_samples = 7;    ///< but take at least this many.
};

/// In seconds, but for the shares.
struct Timing {
  double median = 0;
  double spread = 0;  ///< A standard deviation that ignores outliers, as a share of the median.
  double min = 0;
  double max = 0;
  int samples = 0;
  double preempted = 0;  ///< The share of the time in which the thread waited for a core.
};

/// The mean of the middle two for an even count. `values` must not be empty.
double median_of(std::vector<double> values);

Timing summarize(const std::vector<double>& samples);

/// Of the median, and as a share of it.
double standard_error(const Timing& timing);

/// Calls `take`, which returns one sample, as often as the noise needs. Ranks that must stop
/// together get the same samples, and `agree` on the time that has passed.
Timing sample(const Sampling& sampling, const std::function<double()>& take,
              const std::function<double(double)>& agree = std::identity());

}  // namespace restride::bench
