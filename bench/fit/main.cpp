#include <fmt/format.h>

#include <algorithm>

#include "errors.hpp"
#include "fit/fit.hpp"
#include "input/case_file.hpp"
#include "input/file.hpp"
#include "kokkos/library.hpp"
#include "kokkos/runtime.hpp"
#include "results/json.hpp"

namespace restride::bench {
namespace {

std::vector<Measured> read_measured(const std::string& case_file, const std::string& result_file) {
  std::map<std::string, std::map<std::string, double>> seconds;
  for (const StoredRow& row : read_results(result_file).rows) {
    // A label is the layouts, then the plan if there is one.
    const std::size_t plan = row.label.find("; ");
    if (!row.correct || (plan == std::string::npos && !row.name.ends_with("/memcpy"))) continue;
    seconds[row.name.substr(0, row.name.rfind('/'))]
           [plan == std::string::npos ? "" : row.label.substr(plan + 2)] = row.timing.median;
  }
  std::vector<Measured> cases;
  for (const Case& work :
       parse_cases(Operation::copy, read_file(case_file, max_case_file_mib), case_file)) {
    auto& times = seconds["copy/" + work.name];
    const auto plain = times.extract("");
    if (!plain || times.empty()) {
      throw UsageError(
          fmt::format("{} lacks memcpy or restride for the case {}", result_file, work.name));
    }
    for (auto& entry : times) entry.second = plain.mapped() / entry.second;
    cases.push_back({work, times});
  }
  return cases;
}

void report(const char* title, const std::vector<Measured>& cases, const detail::GpuModel& before,
            const detail::GpuModel& after) {
  Ratios best;
  for (const auto& [work, shares] : cases) {
    double most = 0;
    for (const auto& entry : shares) most = std::max(most, entry.second);
    best.add(work.name, most);
  }
  const auto pair = [](const Ratios& shares) {
    return fmt::format("{:.3f} / {:.3f}", shares.geometric_mean(), shares.worst());
  };
  fmt::print("{} cases {}: {} before, {} after, {} with the best candidates\n", cases.size(), title,
             pair(shares_under(cases, before)), pair(shares_under(cases, after)), pair(best));
}

void fit(const char* gpu, std::vector<Measured> cases) {
  if (cases.size() < 2) throw UsageError("a fit needs at least two cases");
  const auto last_quarter = cases.end() - (std::ssize(cases) + 3) / 4;
  const std::vector<Measured> held_out(last_quarter, cases.end());
  cases.erase(last_quarter, cases.end());

  const KokkosRuntime kokkos({});
  const detail::GpuModel before = gpu_model();
  detail::GpuModel after = fitted(cases, before);
  after.tuning.gpu = gpu;
  after.tuning.stamp = stamp_of(after.tuning);
  report("fitted", cases, before, after);
  report("held out", held_out, before, after);
  fmt::print("{}\n", to_source(after.tuning));
}

}  // namespace
}  // namespace restride::bench

int main(int argc, char** argv) {
  namespace bench = restride::bench;
  try {
    if (argc != 4)
      throw bench::UsageError(
          "usage: restride-fit GPU CASES.csv RESULTS.json (see CONTRIBUTING.md)");
    bench::fit(argv[1], bench::read_measured(argv[2], argv[3]));
  } catch (const bench::UsageError& error) {
    fmt::print(stderr, "restride-fit: {}\n", error.what());
    return bench::exit_usage;
  }
}
