// The command that finds the bad nodes among many.
#pragma once

#include <string>
#include <vector>

#include "errors.hpp"
#include "fleet/judge.hpp"

namespace restride::bench {

struct FleetSettings {
  std::vector<std::string> files;
  std::string save_baseline;
  std::string json;
  bool host_list = false;
};

ExitCode run_fleet(const FleetSettings& settings, const Expectations& expected);

}  // namespace restride::bench
