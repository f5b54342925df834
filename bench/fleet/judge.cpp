#include "fleet/judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "fleet/hosts.hpp"
#include "input/text.hpp"

namespace restride::bench {
namespace {

/// How a device's times compare.
struct Standing {
  std::optional<double> speed;
  double longest = 0;  ///< Of the lags that are too long,
  std::string reason;  ///< and that one in words.
  bool by_baseline = false;
};

std::vector<Standing> standings(const Survey& survey, const Expectations& expected) {
  std::vector<Standing> all(survey.devices.size());
  const Norms medians = survey.norms();
  for (const auto& [key, samples] : survey.cases) {
    const bool by_baseline = expected.baseline.contains(key);
    if (!by_baseline && (samples.size() < 2 || !medians.contains(key))) continue;
    const Norm& norm = (by_baseline ? expected.baseline : medians).at(key);
    for (const Sample& sample : samples) {
      Standing& standing = all[sample.device];
      const Lag lag = lag_of(key, norm, sample.seconds, sample.error, expected.tolerance);
      const double speed = 1 / (1 + lag.longer);
      // A link's wide allowance would hide the other cases.
      if (!key.link || lag.too_long() || !standing.speed)
        standing.speed = std::min(standing.speed.value_or(speed), speed);
      standing.by_baseline |= by_baseline;
      if (!lag.too_long() || lag.longer <= standing.longest) continue;
      standing.longest = lag.longer;
      standing.reason = fmt::format("{} {}{}", one_line(key.name, 200),
                                    lag.text(by_baseline ? "the baseline" : "the median"),
                                    sample.disturbed ? "; it was throttled or busy" : "");
    }
  }
  return all;
}

struct Node {
  NodeVerdict verdict;
  std::string gpu_model;
  std::set<std::string> gpus;
  bool has_results = false;
};

/// By their hosts' names, in lower case. A name with a domain and one without are the same node.
class Nodes {
 public:
  explicit Nodes(const std::vector<std::string>& expected) {
    for (const std::string& host : expected) {
      all.try_emplace(lower_case(host), named(host));
      by_short_name_.emplace(lower_case(short_name(host)), lower_case(host));
    }
  }

  Node& of(const std::string& host) {
    std::string key = lower_case(host);
    if (!all.contains(key) && all.contains(short_name(key))) key = short_name(key);
    if (!all.contains(key) && by_short_name_.contains(key)) key = by_short_name_[key];
    return all.try_emplace(key, named(short_name(host))).first->second;
  }

  std::map<std::string, Node> all;

 private:
  static Node named(const std::string& name) { return {{name, {}, {}}, {}, {}}; }

  std::map<std::string, std::string> by_short_name_;
};

void count_gpus(std::map<std::string, Node>& nodes, std::optional<int> wanted) {
  std::map<std::string, std::vector<std::size_t>> counts;
  for (const auto& [host, node] : nodes) counts[node.gpu_model].push_back(node.gpus.size());
  for (auto& [model, list] : counts) std::sort(list.begin(), list.end());
  for (auto& [host, node] : nodes) {
    const std::vector<std::size_t>& fellows = counts[node.gpu_model];
    const std::size_t usual = wanted ? *wanted : fellows[fellows.size() / 2];
    // A run that failed may not have got as far as naming its GPU.
    if (node.has_results && node.gpus.size() < usual &&
        !node.verdict.faults.contains(Fault::failed))
      node.verdict.faults[Fault::short_of_gpus] =
          fmt::format("{} of {} GPUs", node.gpus.size(), usual);
  }
}

}  // namespace

FleetVerdict judge_fleet(const Survey& survey, const Expectations& expected) {
  const std::vector<Standing> standing = standings(survey, expected);
  // A node's worst device gives the reason, whatever order the files were read in.
  std::vector<std::size_t> order(standing.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return std::tie(standing[b].longest, survey.devices[a].label) <
           std::tie(standing[a].longest, survey.devices[b].label);
  });

  FleetVerdict fleet;
  Nodes nodes(expected.hosts);
  for (const std::size_t i : order) {
    const Device& device = survey.devices[i];
    Node& node = nodes.of(device.host);
    NodeVerdict& verdict = node.verdict;
    node.has_results = true;
    if (!device.gpu.empty()) {
      node.gpus.insert(device.gpu);
      node.gpu_model = std::max(node.gpu_model, device.model);
    }
    if (!standing[i].reason.empty())
      verdict.faults.emplace(Fault::slow, device.label + standing[i].reason);
    if (device.finding)
      verdict.faults.emplace(device.finding->fault, device.label + device.finding->reason);
    if (const auto speed = standing[i].speed) {
      verdict.speed = std::min(verdict.speed.value_or(*speed), *speed);
      ModelTally& tally = fleet.models[device.model];
      ++(standing[i].by_baseline ? tally.by_baseline : tally.by_median);
    } else if (!device.finding) {
      fleet.models[device.model].uncompared.insert(verdict.name);
    }
  }
  count_gpus(nodes.all, expected.gpus);
  for (auto& [host, node] : nodes.all) {
    if (!node.has_results) node.verdict.faults[Fault::missing] = "no file has its results";
    fleet.nodes.push_back(std::move(node.verdict));
  }
  for (const auto& [file, why] : survey.unreadable)
    fleet.nodes.push_back({printable(file), {{Fault::unreadable, printable(why)}}, {}});

  const auto badness = [](const NodeVerdict& node) {
    const bool good = node.faults.empty();
    return std::tuple(good, good ? Fault::slow : node.faults.begin()->first,
                      node.speed.value_or(1));
  };
  std::stable_sort(fleet.nodes.begin(), fleet.nodes.end(),
                   [&](const auto& a, const auto& b) { return badness(a) < badness(b); });
  return fleet;
}

}  // namespace restride::bench
