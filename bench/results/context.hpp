#pragma once

#include <map>
#include <string>
#include <vector>

namespace restride::bench {

/// Who a rank is.
struct Identity {
  std::string host;
  std::string gpu;
  std::string gpu_id;
  int device = -1;           ///< Its GPU's number, among
  int devices = 0;           ///< the ones that it can see.
  std::string model = {};    ///< Of the GPU or the CPU that it measures.
  std::string fault = {};    ///< What is wrong with it, beyond what its rows say.
  std::string verdict = {};  ///< Once the run has ended, as is the whole run's.
  std::string reason = {};   ///< For a verdict other than "ok".
};

using Facts = std::map<std::string, std::string>;

/// Empty if it isn't there.
inline std::string fact(const Facts& facts, const std::string& key) {
  const auto found = facts.find(key);
  return found == facts.end() ? "" : found->second;
}

/// What holds for a whole run.
struct Context {
  Facts facts;
  std::vector<Identity> ranks;
  std::string verdict = {};
  std::string reason = {};
};

}  // namespace restride::bench
