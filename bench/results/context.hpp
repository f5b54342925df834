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
  std::string verdict = {};  ///< Once the run has ended, as is the whole run's.
};

/// What holds for a whole run.
struct Context {
  std::map<std::string, std::string> facts;
  std::vector<Identity> ranks;
  std::string verdict = {};
};

}  // namespace restride::bench
