// From the flags that name cases to jobs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "input/fields.hpp"
#include "measure/job.hpp"

namespace restride::bench {

inline constexpr int max_random_cases = 10'000;
/// Their lines are longer, and their list must fit in a case file.
inline constexpr int max_random_strided_cases = 5'000;

struct Selection {
  std::vector<std::string> files;
  std::vector<std::string> suites;
  Fields fields;  ///< One case, if it has a shape.
  int random = 0;
  int random_strided = 0;
};

/// With nothing selected, the operation's part of the tour, or the suite of fills.
std::vector<Job> select_jobs(Operation operation, const Selection& selection, std::uint64_t seed,
                             Place place);

/// Results are matched by name, so a name must mean one case.
void require_distinct_names(const std::vector<Job>& jobs);

/// The suites `add-NAME` and `copy-NAME`.
std::vector<Job> both_suites(const std::string& name);

/// Smaller on the host, which is slower.
std::vector<Job> tour_jobs(Place place);

/// The tour, with a GPU's link to the host, or on a CPU with arrays that its cache can't hold.
/// `sharers` ranks run on the node, and Kokkos must have started.
std::vector<Job> check_jobs(Place place, int sharers);

}  // namespace restride::bench
