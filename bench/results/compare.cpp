#include "results/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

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

using Named = std::map<std::string, const StoredRow*>;

std::string implementation_of(const std::string& name) {
  const auto parts = split(name, "/");
  return parts.size() > 2 ? parts[2] : "";
}

Named by_name(const StoredRun& run, const std::vector<std::string>& wanted) {
  Named rows;
  for (const StoredRow& row : run.rows) {
    if (wanted.empty() ||
        std::find(wanted.begin(), wanted.end(), implementation_of(row.name)) != wanted.end()) {
      rows[one_line(row.name, 300)] = &row;
    }
  }
  return rows;
}

/// A run of one rank stands for each rank of a larger one.
Named for_each_rank(const Named& rows, const Named& other) {
  std::set<std::string> ranks;
  for (const auto& entry : other) {
    const std::size_t at = entry.first.rfind("/rank:");
    if (at != std::string::npos) ranks.insert(entry.first.substr(at));
  }
  const auto has_rank = [](const auto& entry) {
    return entry.first.find("/rank:") != std::string::npos;
  };
  if (ranks.empty() || std::any_of(rows.begin(), rows.end(), has_rank)) return rows;
  constexpr std::size_t most_rows = 4'000'000;
  if (rows.size() * ranks.size() > most_rows)
    throw UsageError("the old rows times the new ranks are past the limit of 4 million");
  Named repeated;
  for (const auto& [name, row] : rows) {
    for (const std::string& rank : ranks) repeated[name + rank] = row;
  }
  return repeated;
}

enum class Change { none, faster, inconclusive, regression };

struct Judgement {
  Change change;
  double allowed;  ///< The factor by which the two times may differ.
};

Judgement judge(const Timing& before, const Timing& after, double tolerance) {
  // Noise beyond this could hide a real change.
  constexpr double most_noise = 0.25;
  const double least = 1 + tolerance + resolution_seconds / std::min(before.median, after.median);
  const double noise = sigmas * std::hypot(before.spread, after.spread);
  const double ratio = after.median / before.median;
  // Time that other work took from the core slows every sample alike, so no spread shows it.
  const double at_best = ratio * (1 - after.preempted);
  const double at_worst = ratio / (1 - before.preempted);
  if (at_best > least + noise) return {Change::regression, least + noise};
  const double allowed = least + std::min(noise, most_noise);
  if (at_worst > allowed) return {Change::inconclusive, allowed};
  return {1 / at_worst > least + noise ? Change::faster : Change::none, 1 / (least + noise)};
}

bool same_size(const StoredRow& a, const StoredRow& b) {
  return a.bytes == b.bytes && a.elements == b.elements;
}

/// Signs that the machine's speed moved between the runs, as a shared one's does with no preemption
/// to show for it. Half the tolerance counts, since only the largest moves pass all of it.
struct Drift {
  std::string memcpy_moved;  ///< One row of each kind; empty if there is none.
  std::string got_faster;

  Drift(const StoredRun& old_run, const StoredRun& new_run, double tolerance) {
    const Named fresh = by_name(new_run, {});
    for (const auto& [name, before] : for_each_rank(by_name(old_run, {}), fresh)) {
      const StoredRow* after = fresh.contains(name) ? fresh.at(name) : nullptr;
      if (after == nullptr || !after->correct || !before->correct || !same_size(*before, *after))
        continue;
      const Timing& was = before->timing;
      const Timing& is = after->timing;
      const auto [shorter, longer] = std::minmax(was.median, is.median);
      const double noise = sigmas * std::hypot(standard_error(was), standard_error(is));
      if (longer - resolution_seconds <= shorter * (1 + tolerance / 2 + noise)) continue;
      if (implementation_of(name) == "memcpy" || implementation_of(name) == "memset")
        memcpy_moved = name;
      // A GPU holds its speed, so there a gain in one row is no excuse for another.
      if (is.median < was.median && fact(new_run.facts, "space") == "host") got_faster = name;
    }
  }

  /// Why the change proves nothing; empty if it stands.
  [[nodiscard]] std::string doubt(Change change) const {
    if (change == Change::none) return {};
    if (change == Change::inconclusive) return "a run was preempted or noisy";
    if (!memcpy_moved.empty()) return "the machine's speed moved, as in " + memcpy_moved;
    if (change == Change::regression && !got_faster.empty())
      return "rows moved both ways, as in " + got_faster;
    return {};
  }
};

}  // namespace

ExitCode compare(std::FILE* out, const StoredRun& old_run, const StoredRun& new_run,
                 const CompareSettings& settings) {
  for (const char* key : {"space", "gpu", "cache", "threads", "ranks"}) {
    if (fact(old_run.facts, key) == fact(new_run.facts, key)) continue;
    fmt::print(out, "note: the runs differ in {}: {} and {}\n", key,
               quoted_text(fact(old_run.facts, key)), quoted_text(fact(new_run.facts, key)));
  }
  const double tolerance = settings.tolerance.value_or(
      fact(new_run.facts, "space") == "host" ? host_tolerance : device_tolerance);

  const Named fresh = by_name(new_run, settings.implementations);
  Named missing = for_each_rank(by_name(old_run, settings.implementations), fresh);
  const auto ours = [&] {
    return std::count_if(missing.begin(), missing.end(), [](const auto& entry) {
      return implementation_of(entry.first) == "restride";
    });
  };
  const auto ours_before = ours();
  const Drift drift(old_run, new_run, tolerance);
  Ratios speeds;
  int resized = 0;
  std::map<Change, int> counts;
  for (const auto& [name, after] : fresh) {
    const auto match = missing.extract(name);
    if (!after->correct) {
      fmt::print(out, "REGRESSION  {}: the result is wrong\n", name);
      ++counts[Change::regression];
    } else if (!match) {
      fmt::print(out, "only in new {}\n", name);
    } else if (!match.mapped()->correct) {
      fmt::print(out, "fixed       {}: the result was wrong\n", name);
    } else if (!same_size(*match.mapped(), *after)) {
      fmt::print(out, "no verdict  {}: the sizes differ, {} elements in {} bytes and {} in {}\n",
                 name, match.mapped()->elements, match.mapped()->bytes, after->elements,
                 after->bytes);
      ++resized;
    } else {
      const Timing& before = match.mapped()->timing;
      const double ratio = after->timing.median / before.median;
      auto [change, allowed] = judge(before, after->timing, tolerance);
      const std::string doubt = drift.doubt(change);
      if (!doubt.empty()) change = Change::inconclusive;
      speeds.add(name, 1 / ratio);
      ++counts[change];
      if (change == Change::none) continue;
      fmt::print(out, "{:<11} {}: {:.2f} us to {:.2f} us, {:+.1f}% with {:+.1f}% allowed{}\n",
                 change == Change::regression ? "REGRESSION"
                 : change == Change::faster   ? "faster"
                                              : "inconclusive",
                 name, before.median * 1e6, after->timing.median * 1e6, (ratio - 1) * 100,
                 (allowed - 1) * 100, doubt.empty() ? "" : ", but " + doubt);
    }
  }
  for (const auto& entry : missing) fmt::print(out, "only in old {}\n", entry.first);

  const int regressions = counts[Change::regression];
  if (speeds.count() > 0) {
    fmt::print(out,
               "{} rows matched; new speed over old: geometric mean {:.3f}, worst {:.3f} ({})\n",
               speeds.count(), speeds.geometric_mean(), speeds.worst(), speeds.worst_name());
  } else if (regressions == 0 && resized == 0) {
    throw UsageError("the two files have no timed row in common");
  }
  const bool lost_all = ours_before > 0 && ours() == ours_before;
  if (lost_all) fmt::print(out, "every row of restride is missing\n");
  fmt::print(out, "{} regression{}, {} inconclusive, {} missing{}\n", regressions,
             regressions == 1 ? "" : "s", counts[Change::inconclusive], missing.size(),
             resized == 0 ? "" : fmt::format(", {} of different sizes", resized));
  if (regressions > 0 || lost_all || (settings.strict && missing.size() + resized > 0))
    return exit_failed;
  return counts[Change::inconclusive] + resized > 0 ? exit_inconclusive : exit_ok;
}

}  // namespace restride::bench
