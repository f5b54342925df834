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
  if (row.correct && (row.timing.median <= 0 || row.timing.spread < 0 || row.timing.samples < 1)) {
    throw UsageError(fmt::format("the row {} has no valid timing", quoted_text(row.name)));
  }
  return row;
}

StoredRun read_run(const json& file) {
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

}  // namespace

StoredRun read_results(const std::string& path) {
  const std::string text = read_file(path, max_result_file_mib);
  try {
    const auto opens_a_value = [](char c) { return c == ',' || c == '[' || c == '{'; };
    if (std::count_if(text.begin(), text.end(), opens_a_value) > max_result_values) {
      throw UsageError(fmt::format("it has more values than the limit of {}", max_result_values));
    }
    return read_run(json::parse(text));
  } catch (const std::exception& error) {
    throw UsageError(fmt::format("can't read {} as a result file of --json: {}", path,
                                 one_line(error.what(), 250)));
  }
}

}  // namespace restride::bench
