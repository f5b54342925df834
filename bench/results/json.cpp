#include "results/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "errors.hpp"
#include "input/file.hpp"
#include "input/text.hpp"
#include "input/values.hpp"

namespace restride::bench {

using nlohmann::json;

namespace {

double unit_seconds(const std::string& unit) {
  static const std::map<std::string, double> units{
      {"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}};
  if (!units.contains(unit)) throw UsageError(fmt::format("{} is no time_unit", quoted_text(unit)));
  return units.at(unit);
}

StoredRow read_row(const json& entry) {
  StoredRow row;
  row.name = entry.at("name");
  row.label = entry.value("label", "");
  row.correct = !entry.value("error_occurred", false) && entry.value("correct", 1.0) != 0;
  row.timing.median = entry.at("real_time").get<double>() * unit_seconds(entry.at("time_unit"));
  row.timing.spread = entry.value("spread", 0.0);
  row.timing.preempted = std::clamp(entry.value("preempted", 0.0), 0.0, 0.99);
  row.timing.samples = entry.value("iterations", 1);
  const auto count = [&](const char* key, double most) {
    return static_cast<std::int64_t>(std::clamp(entry.value(key, 0.0), -1.0, most));
  };
  row.bytes = count("bytes_rw", 0x1p62);
  row.elements = count("elements", 0x1p62);
  row.rank = static_cast<int>(count("rank", 0x1p30));
  row.link = count(link_counter, 1) > 0;
  row.disturbed = count("disturbed", 1) > 0;
  row.error = entry.value("error_message", "the result is wrong");
  if (row.correct && (row.timing.median <= 0 || row.timing.spread < 0 || row.timing.samples < 1)) {
    throw UsageError(fmt::format("the row {} has no valid timing", quoted_text(row.name)));
  }
  return row;
}

}  // namespace

StoredRun run_in(const json& file) {
  StoredRun run;
  for (const auto& fact : file.at("context").items()) {
    if (fact.value().is_string()) run.facts[fact.key()] = fact.value();
  }
  if (!run.facts.contains("restride_format"))
    throw UsageError("its context has no restride_format");
  if (const auto format = parse_count(run.facts["restride_format"]); format > result_format) {
    throw UsageError(
        fmt::format("it has format {}, and this restride-bench reads up to {}; use a "
                    "newer one",
                    format, result_format));
  }
  for (const json& entry : file.at("benchmarks")) run.rows.push_back(read_row(entry));
  return run;
}

std::vector<Identity> ranks_of(const StoredRun& run) {
  const std::string ranks = fact(run.facts, "ranks");
  std::vector<Identity> all;
  for (int rank = 0, count = ranks.empty() ? 1 : parse_positive_int(ranks); rank < count; ++rank) {
    const auto own = [&](const char* key, const std::string& otherwise = {}) {
      const std::string value = fact(run.facts, fmt::format("rank_{}_{}", rank, key));
      return value.empty() ? otherwise : value;
    };
    Identity& who = all.emplace_back();
    who.host = own("host", count == 1 ? fact(run.facts, "host_name") : "");
    if (who.host.empty()) throw UsageError(fmt::format("it names no host for rank {}", rank));
    who.gpu = own("gpu", count == 1 ? fact(run.facts, "gpu") : "");
    who.gpu_id = own("gpu_id");
    if (!own("device").empty()) who.device = static_cast<int>(parse_count(own("device")));
    who.model =
        !who.gpu.empty() ? who.gpu : own("model", "CPU, threads: " + fact(run.facts, "threads"));
    who.verdict = own("verdict");
    who.reason = own("reason");
  }
  return all;
}

void read_json(const std::string& path, const char* what,
               const std::function<void(const json&)>& take) {
  const std::string text = read_file(path, max_result_file_mib);
  try {
    const auto opens_a_value = [](char c) { return c == ',' || c == '[' || c == '{'; };
    if (std::count_if(text.begin(), text.end(), opens_a_value) > max_result_values) {
      throw UsageError(fmt::format("it has more values than the limit of {}", max_result_values));
    }
    take(json::parse(text));
  } catch (const std::exception& error) {
    throw UsageError(
        fmt::format("can't read {} as {}: {}", path, what, one_line(error.what(), 250)));
  }
}

StoredRun read_results(const std::string& path) {
  StoredRun run;
  read_json(path, "a result file of --json", [&](const json& file) { run = run_in(file); });
  return run;
}

}  // namespace restride::bench
