#include "fleet/fleet.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <span>

#include "fleet/baseline.hpp"
#include "results/output_file.hpp"

namespace restride::bench {
namespace {

using nlohmann::json;
using Nodes = std::span<const NodeVerdict>;

const char* verdict_word(const NodeVerdict& node) {
  constexpr std::array words{"wrong", "failed", "short", "missing", "unreadable", "slow"};
  return node.faults.empty() ? "ok" : words.at(static_cast<int>(node.faults.begin()->first));
}

std::string reasons(const NodeVerdict& node) {
  std::string text;
  for (const auto& fault : node.faults) text += (text.empty() ? "" : "; also ") + fault.second;
  return text;
}

bool is_file(const NodeVerdict& node) { return node.faults.contains(Fault::unreadable); }

void print_models(std::FILE* out, const FleetVerdict& fleet) {
  constexpr std::size_t most_named = 5;
  for (const auto& [model, tally] : fleet.models) {
    std::vector<std::string> parts;
    if (tally.by_baseline > 0)
      parts.push_back(fmt::format("{} against the baseline", tally.by_baseline));
    if (tally.by_median > 0)
      parts.push_back(fmt::format("{} against their median", tally.by_median));
    if (std::vector some(tally.uncompared.begin(), tally.uncompared.end()); !some.empty()) {
      some.resize(std::min(some.size(), most_named));
      parts.push_back(fmt::format("nothing to compare with on {}{}", fmt::join(some, ", "),
                                  some.size() < tally.uncompared.size() ? " and more" : ""));
    }
    fmt::print(out, "{}: {}\n", model, fmt::join(parts, "; "));
  }
}

void print_verdict(std::FILE* out, const FleetVerdict& fleet, Nodes bad) {
  std::size_t width = 0;
  for (const NodeVerdict& node : bad) width = std::max(width, is_file(node) ? 0 : node.name.size());
  for (const NodeVerdict& node : bad)
    fmt::print(out, "{:<{}}  {:<10}  {}\n", node.name, width, verdict_word(node), reasons(node));
  if (!bad.empty()) fmt::print(out, "\n");
  print_models(out, fleet);
  const auto files = std::count_if(bad.begin(), bad.end(), is_file);
  const auto nodes = std::ssize(fleet.nodes) - files;
  fmt::print(
      out, "{}: {} bad of {} node{}{}\n", bad.empty() ? "PASS" : "FAIL", std::ssize(bad) - files,
      nodes, nodes == 1 ? "" : "s",
      files == 0 ? "" : fmt::format(", and {} unreadable file{}", files, files == 1 ? "" : "s"));
}

void print_host_list(Nodes bad) {
  std::vector<std::string> names;
  for (const NodeVerdict& node : bad) {
    if (!is_file(node)) names.push_back(node.name);
  }
  if (!names.empty()) fmt::print("{}\n", fmt::join(names, ","));
}

std::string format_verdict(const FleetVerdict& fleet) {
  json nodes = json::array();
  for (const NodeVerdict& node : fleet.nodes) {
    nodes.push_back({{"name", node.name},
                     {"verdict", verdict_word(node)},
                     {"reason", reasons(node)},
                     {"speed", node.speed ? json(*node.speed) : json()}});
  }
  const json file{{"restride_fleet", 1}, {"nodes", nodes}};
  return file.dump(1, ' ', false, json::error_handler_t::replace) + "\n";
}

/// A mistyped command must not cost a node its results, nor a baseline its times.
std::optional<OutputFile> output_at(const std::string& path, const char* kind) {
  if (path.empty()) return {};
  std::error_code ignored;
  if (std::filesystem::is_regular_file(path, ignored) && !std::filesystem::is_empty(path)) {
    read_json(path, "an earlier file of this kind, so it is not replaced", [&](const json& file) {
      if (!file.contains(kind)) throw UsageError(fmt::format("it has no {}", kind));
    });
  }
  return OutputFile(path);
}

}  // namespace

ExitCode run_fleet(const FleetSettings& settings, const Expectations& expected) {
  const auto baseline_file = output_at(settings.save_baseline, "restride_baseline");
  const auto verdict_file = output_at(settings.json, "restride_fleet");
  const Survey survey = survey_files(settings.files);
  const FleetVerdict fleet = judge_fleet(survey, expected);
  if (fleet.nodes.empty()) throw UsageError("there is no result file in these folders");
  const Nodes bad(fleet.nodes.begin(),
                  std::find_if(fleet.nodes.begin(), fleet.nodes.end(),
                               [](const NodeVerdict& node) { return node.faults.empty(); }));
  print_verdict(settings.host_list ? stderr : stdout, fleet, bad);
  for (const auto& [model, tally] : fleet.models) {
    if (!expected.baseline.empty() && tally.by_baseline == 0)
      fmt::print(stderr, "warning: the baseline has none of these cases and sizes for {}\n", model);
  }
  if (settings.host_list) print_host_list(bad);
  if (verdict_file) verdict_file->finish(format_verdict(fleet), true);
  if (baseline_file) {
    const Norms norms = survey.norms();
    if (norms.empty()) throw UsageError("no baseline was saved, as no GPU or CPU is sound");
    baseline_file->finish(format_baseline(norms), true);
  }
  return bad.empty() ? exit_ok : exit_failed;
}

}  // namespace restride::bench
