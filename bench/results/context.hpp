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
};

/// What holds for a whole run.
struct Context {
  std::map<std::string, std::string> facts;
  std::vector<Identity> ranks;
};

}  // namespace restride::bench
