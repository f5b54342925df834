#include "results/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "errors.hpp"
#include "input/text.hpp"
#include "results/figures.hpp"

namespace restride::bench {
namespace {

// Two runs differ by more than the samples within either, since the arrays lie elsewhere and the
// clocks have moved. A CPU also shares its memory and caches with whatever else runs on the node.
constexpr double device_tolerance = 0.05;
constexpr double host_tolerance = 0.25;
constexpr double sigmas = 3;
/// Below this a difference is within the timer's steps.
constexpr double resolution_seconds = 1e-6;

std::string fact(const StoredRun& run, const std::string& key) {
  const auto found = run.facts.find(key);
  return found == run.facts.end() ? "" : found->second;
}

std::map<std::string, const StoredRow*> by_name(const StoredRun& run,
                                                const std::vector<std::string>& wanted) {
  std::map<std::string, const StoredRow*> rows;
  for (const StoredRow& row : run.rows) {
    const auto parts = split(row.name, "/");
    const bool picked =
        parts.size() > 2 && std::find(wanted.begin(), wanted.end(), parts[2]) != wanted.end();
    if (wanted.empty() || picked) rows[row.name] = &row;
  }
  return rows;
}

/// The factor by which the two times may differ.
double allowance(const Timing& before, const Timing& after, double tolerance) {
  const Timing& slower = after.median > before.median ? after : before;
  const double noise = sigmas * std::hypot(before.spread, after.spread) +
                       resolution_seconds / std::min(before.median, after.median);
  // Time that other work took from the core slows every sample alike, so no spread shows it.
  return (1 + tolerance + noise) / (1 - slower.preempted);
}

}  // namespace

bool compare(std::FILE* out, const StoredRun& old_run, const StoredRun& new_run,
             const CompareSettings& settings) {
  for (const char* key : {"space", "gpu", "cache", "threads", "ranks"}) {
    if (fact(old_run, key) == fact(new_run, key)) continue;
    fmt::print(out, "note: the runs differ in {}: {} and {}\n", key,
               quoted_text(fact(old_run, key)), quoted_text(fact(new_run, key)));
  }
  const double tolerance = settings.tolerance.value_or(
      fact(new_run, "space") == "host" ? host_tolerance : device_tolerance);

  auto unmatched = by_name(old_run, settings.implementations);
  Ratios speeds;
  int regressions = 0;
  for (const auto& [name, after] : by_name(new_run, settings.implementations)) {
    const auto match = unmatched.extract(name);
    if (!after->correct) {
      fmt::print(out, "REGRESSION  {}: the result is wrong\n", name);
      ++regressions;
    } else if (!match) {
      fmt::print(out, "only in new {}\n", name);
    } else if (!match.mapped()->correct) {
      fmt::print(out, "fixed       {}: the result was wrong\n", name);
    } else {
      const Timing& before = match.mapped()->timing;
      const double ratio = after->timing.median / before.median;
      const double allowed = allowance(before, after->timing, tolerance);
      speeds.add(name, 1 / ratio);
      if (std::max(ratio, 1 / ratio) <= allowed) continue;
      regressions += ratio > 1 ? 1 : 0;
      fmt::print(out, "{:<11} {}: {:.2f} us to {:.2f} us, {:+.1f}% with {:+.1f}% allowed\n",
                 ratio > 1 ? "REGRESSION" : "faster", name, before.median * 1e6,
                 after->timing.median * 1e6, (ratio - 1) * 100,
                 ((ratio > 1 ? allowed : 1 / allowed) - 1) * 100);
    }
  }
  for (const auto& entry : unmatched) fmt::print(out, "only in old {}\n", entry.first);

  if (speeds.count() > 0) {
    fmt::print(out,
               "{} rows matched; new speed over old: geometric mean {:.3f}, worst {:.3f} ({})\n",
               speeds.count(), speeds.geometric_mean(), speeds.worst(), speeds.worst_name());
  } else if (regressions == 0) {
    throw UsageError("the two files have no timed row in common");
  }
  fmt::print(out, "{} regression{}\n", regressions, regressions == 1 ? "" : "s");
  return regressions == 0;
}

}  // namespace restride::bench
