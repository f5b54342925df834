#include "run/check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "results/console.hpp"
#include "results/figures.hpp"
#include "results/summary.hpp"

namespace restride::bench {
namespace {

struct Criterion {
  const char* what;
  const char* against;
  double Thresholds::*threshold;
  /// Nothing if the criterion doesn't concern this row.
  std::optional<double> (*figure)(const Row& row, const Rows& all);
};

std::optional<double> memcpy_of_nominal(const Row& row, const Rows& /*all*/) {
  if (row.implementation != "memcpy" || !row.counters.contains(nominal_counter)) return {};
  return row.gb_per_s() / row.counters.at(nominal_counter);
}

std::optional<double> of_memcpy(const Row& row, const Rows& /*all*/) {
  if (row.implementation != "restride" || row.of_memcpy == 0) return {};
  return row.of_memcpy;
}

std::optional<double> of_native(const Row& row, const Rows& all) {
  if (row.implementation != "restride") return {};
  const auto native = std::find_if(all.begin(), all.end(), [&](const Row& other) {
    return other.rank == row.rank && other.implementation == "native" && other.name == row.name &&
           other.good();
  });
  if (native == all.end()) return {};
  return native->timing.median / row.timing.median;
}

constexpr std::array<Criterion, 3> criteria{
    {{"memcpy", "the nominal bandwidth", &Thresholds::memcpy_of_nominal, memcpy_of_nominal},
     {"restride", "memcpy", &Thresholds::of_memcpy, of_memcpy},
     {"restride", "native", &Thresholds::of_native, of_native}}};

void print_gpus(std::FILE* out, const Context& context) {
  std::map<std::string, std::vector<const Identity*>> nodes;
  for (const Identity& rank : context.ranks) {
    if (!rank.gpu.empty()) nodes[rank.host].push_back(&rank);
  }
  for (const auto& [host, ranks] : nodes) {
    std::set<int> untested;
    for (int device = 0; device < ranks.front()->devices; ++device) untested.insert(device);
    for (const Identity* rank : ranks) {
      fmt::print(out, "tested on {}: GPU {}, {}, {}\n", host, rank->device, rank->gpu,
                 rank->gpu_id);
      untested.erase(rank->device);
    }
    if (!untested.empty())
      fmt::print(out, "not tested by this run on {}: GPU {}\n", host, fmt::join(untested, ", "));
  }
}

void append(std::string& notes, const std::string& note) {
  notes += (notes.empty() ? "" : "; ") + note;
}

void mark_short_nodes(Context& context, int wanted) {
  std::map<std::string, std::set<std::string>> tested;
  for (const Identity& who : context.ranks) {
    if (!who.gpu.empty()) tested[who.host].insert(who.gpu_id);
  }
  for (Identity& who : context.ranks) {
    // A launcher may show each rank only its own.
    const int found = std::max(who.devices, static_cast<int>(tested[who.host].size()));
    if (found < wanted && who.fault.empty())
      who.fault = fmt::format("the node has {} of {} GPUs", found, wanted);
  }
}

void mark_behind_baseline(Context& context, Rows& rows, const Thresholds& thresholds) {
  std::set<int> compared;
  for (Row& row : rows) {
    if (!row.good()) continue;
    const StoredRow stored{.name = row.full_name(),
                           .timing = row.timing,
                           .bytes = row.bytes_read + row.bytes_written,
                           .link = row.counters.contains(link_counter)};
    const auto key = key_of(context.facts, context.ranks.at(row.rank), stored);
    if (!key || !thresholds.baseline.contains(*key)) continue;
    compared.insert(row.rank);
    const Lag lag = lag_of(*key, thresholds.baseline.at(*key), row.timing.median,
                           standard_error(row.timing), thresholds.tolerance);
    if (lag.too_long()) append(row.shortfall, lag.text("the baseline"));
  }
  for (int rank = 0; rank < std::ssize(context.ranks); ++rank) {
    Identity& who = context.ranks[rank];
    if (!compared.contains(rank) && who.fault.empty())
      who.fault = fmt::format("the baseline has none of these cases and sizes for {}", who.model);
  }
}

}  // namespace

void mark_shortfalls(Context& context, Rows& rows, const Thresholds& thresholds) {
  mark_short_nodes(context, thresholds.gpus);
  if (!thresholds.baseline.empty()) mark_behind_baseline(context, rows, thresholds);
  for (Row& row : rows) {
    if (!row.skipped.empty()) {
      std::string& fault = context.ranks.at(row.rank).fault;
      if (fault.empty()) fault = fmt::format("{} could not run: {}", row.full_name(), row.skipped);
    }
    if (!row.good()) continue;
    for (const Criterion& criterion : criteria) {
      const auto figure = criterion.figure(row, rows);
      if (!figure || *figure >= thresholds.*criterion.threshold) continue;
      append(row.shortfall, fmt::format("{:.3f} of {} is below {}", *figure, criterion.against,
                                        thresholds.*criterion.threshold));
    }
    if (!row.shortfall.empty() && !row.taint.empty()) append(row.shortfall, row.taint);
  }
}

ExitCode print_check_verdict(std::FILE* out, const Context& context, const Rows& rows,
                             const Thresholds& thresholds) {
  fmt::print(out, "\n");
  print_gpus(out, context);
  for (const Criterion& criterion : criteria) {
    Ratios ratios;
    for (const Row& row : rows) {
      const auto figure = row.good() ? criterion.figure(row, rows) : std::nullopt;
      if (figure) ratios.add(row.name + where(context, row.rank), *figure);
    }
    fmt::print(out, "{} against {}: {}\n", criterion.what, criterion.against,
               ratios.count() == 0
                   ? "not checked, as there is none here"
                   : fmt::format("at least {:.3f} ({}), needs {}", ratios.worst(),
                                 ratios.worst_name(), thresholds.*criterion.threshold));
  }
  for (const Row& row : rows) {
    const auto retries = row.counters.find("retries");
    for (const std::string& note : {row.error, row.skipped, row.fault, row.shortfall}) {
      if (note.empty()) continue;
      fmt::print(
          out, "failed: {}{}: {}{}\n", row.full_name(), where(context, row.rank), note,
          retries == row.counters.end() ? "" : fmt::format(" ({} attempts)", retries->second + 1));
    }
  }
  const auto disturbed =
      std::count_if(rows.begin(), rows.end(), [](const Row& row) { return !row.taint.empty(); });
  const bool all_disturbed = disturbed == std::ssize(rows);
  if (disturbed > 0) {
    fmt::print(out, "warning: other work or throttling disturbed {} of the {} times{}\n",
               all_disturbed ? "all" : std::to_string(disturbed), rows.size(),
               all_disturbed ? ", so the ratios prove little" : "");
  }
  const std::string reason = worst_reason(context);
  if (!reason.empty()) fmt::print(out, "reason: {}\n", reason);
  const ExitCode code = !reason.empty()                      ? exit_failed
                        : all_disturbed && thresholds.strict ? exit_inconclusive
                                                             : exit_ok;
  fmt::print(out, "{}\n", verdict_of(code));
  return code;
}

}  // namespace restride::bench
