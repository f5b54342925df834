// From a survey to each node's verdict.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "fleet/survey.hpp"

namespace restride::bench {

struct Expectations {
  std::vector<std::string> hosts;
  std::optional<int> gpus;  ///< In each node. By default, as many as most with that model have.
  Norms baseline;           ///< What it lacks is judged against the fleet's median.
  std::optional<double> tolerance;
};

struct NodeVerdict {
  std::string name;                     ///< As the scheduler knows it, or an unreadable file's.
  std::map<Fault, std::string> faults;  ///< None if the node is good.
  std::optional<double> speed;          ///< Of its worst case, as a share of the norm.
};

/// What the devices of one model were judged against.
struct ModelTally {
  int by_baseline = 0;
  int by_median = 0;
  std::set<std::string> uncompared;  ///< The nodes whose times had no fellows.
};

struct FleetVerdict {
  std::vector<NodeVerdict> nodes;  ///< The worst first.
  std::map<std::string, ModelTally> models;
};

FleetVerdict judge_fleet(const Survey& survey, const Expectations& expected);

}  // namespace restride::bench
