// From the flags of `sweep` to jobs.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "measure/job.hpp"

namespace restride::bench {

enum class GroupKind { product, zip, triangle, gaussian, custom };

struct Group {
  GroupKind kind;
  std::string axes;  ///< "a,b", or for a custom group "NAME:a,b".
};

struct SweepRequest {
  std::string kernel;  ///< copy, add or wait.
  std::vector<std::string>
      axes;                   ///< Each "name=values". Of two with one name, a preset's gives way.
  std::vector<Group> groups;  ///< The axes that are in no group multiply the rest.
  std::string preset = {};
  double sigma = 2;
};

struct Sweep {
  std::vector<std::string> axes;
  std::vector<Job> jobs;  ///< Named "axis=value,axis=value".
};

const std::map<std::string, SweepRequest>& sweep_presets();

/// Throws `UsageError`, naming the axis or group at fault.
Sweep make_sweep(const SweepRequest& request, std::uint64_t seed);

}  // namespace restride::bench
