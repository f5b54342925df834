#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>
#include <sstream>

#include "input/text.hpp"
#include "results/formats.hpp"

namespace restride::bench {
namespace {

using Run = benchmark::BenchmarkReporter::Run;

// Google Benchmark 1.8 renamed these fields.
template <class AnyRun>
void mark_wrong(AnyRun& run, const std::string& message) {
  if constexpr (requires { run.error_message; }) {
    run.error_occurred = true;
    run.error_message = message;
  } else {
    run.skipped = decltype(run.skipped)::SkippedWithError;
    run.skip_message = message;
  }
}

/// Google Benchmark keeps its context for the whole process, and warns of a key that comes twice.
void add_fact(const std::string& key, const std::string& value) {
  static std::set<std::string> added;
  if (added.insert(key).second) benchmark::AddCustomContext(key, valid_utf8(value));
}

std::string row_name(const Context& context, const Row& row) {
  return context.ranks.size() > 1 ? fmt::format("{}/rank:{}", row.full_name(), row.rank)
                                  : row.full_name();
}

Run make_run(const Context& context, const Row& row, std::int64_t index) {
  Run run;
  run.run_name.function_name = row_name(context, row);
  run.family_index = index;
  run.per_family_instance_index = 0;
  run.repetitions = 1;
  run.repetition_index = 0;
  run.time_unit = benchmark::kMicrosecond;
  run.iterations = std::max(row.timing.samples, 1);
  // The reporter divides by the iterations, and so prints the median.
  run.real_accumulated_time = row.timing.median * static_cast<double>(run.iterations);
  run.cpu_accumulated_time = run.real_accumulated_time;
  run.report_label = row.description + (row.label.empty() ? "" : "; " + row.label);
  if (!row.error.empty()) mark_wrong(run, row.error);

  std::map<std::string, double> counters = row.counters;
  counters.insert({{"correct", row.error.empty()},
                   {"slow", !row.shortfall.empty()},
                   {"disturbed", !row.taint.empty()},
                   {"rank", row.rank},
                   {"spread", row.timing.spread},
                   {"preempted", row.timing.preempted},
                   {"min_us", row.timing.min * 1e6},
                   {"max_us", row.timing.max * 1e6}});
  if (row.elements > 0) {
    counters.insert({{"bytes_read", row.bytes_read},
                     {"bytes_written", row.bytes_written},
                     {"bytes_rw", row.bytes_read + row.bytes_written},
                     {"GB_per_s", row.gb_per_s()},
                     {"elements", row.elements},
                     {"elements_per_s", row.per_second(row.elements)},
                     {"converts", row.converts}});
  }
  if (row.of_memcpy > 0) counters["of_memcpy"] = row.of_memcpy;
  run.counters.insert(counters.begin(), counters.end());
  return run;
}

}  // namespace

Formatted format_json(const Context& context, const Rows& rows, std::size_t first) {
  if (!context.verdict.empty()) add_fact("verdict", context.verdict);
  if (!context.reason.empty()) add_fact("reason", context.reason);
  for (const auto& [key, value] : context.facts) add_fact(key, value);
  for (std::size_t rank = 0; rank < context.ranks.size(); ++rank) {
    const Identity& who = context.ranks[rank];
    const auto add = [&](const char* key, const std::string& value) {
      add_fact(fmt::format("rank_{}_{}", rank, key), value);
    };
    add("host", who.host);
    if (!who.verdict.empty()) add("verdict", who.verdict);
    if (!who.reason.empty()) add("reason", who.reason);
    // A fact can't be changed, so these wait until the rank has told them.
    if (who.model.empty()) continue;
    add("model", who.model);
    add("gpu", who.gpu);
    add("gpu_id", who.gpu_id);
    if (!who.gpu.empty()) add("device", std::to_string(who.device));
  }
  const auto has_run = [](const Row& row) { return row.skipped.empty(); };
  const auto earlier = std::count_if(rows.begin(), rows.begin() + first, has_run);
  std::vector<Run> runs;
  for (const Row& row : std::span(rows).subspan(first)) {
    if (!row.shortfall.empty()) add_fact("slow/" + row_name(context, row), row.shortfall);
    if (has_run(row)) {
      runs.push_back(make_run(context, row, earlier + std::ssize(runs)));
    } else {
      add_fact("skipped/" + row_name(context, row), row.skipped);
    }
  }

  std::ostringstream text;
  benchmark::JSONReporter reporter;
  reporter.SetOutputStream(&text);
  const auto taken = [&] {
    std::string part = text.str();
    text.str({});
    return part;
  };
  Formatted parts;
  reporter.ReportContext({});
  parts.head = taken();
  if (earlier > 0 && !runs.empty()) text << ",\n";
  reporter.ReportRuns(runs);
  parts.rows = taken();
  reporter.Finalize();
  parts.tail = taken();
  return parts;
}

}  // namespace restride::bench
