// Work that is more than one call, such as a batch or an exchange.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "measure/arena.hpp"

namespace restride::bench {

/// A workload's arrays, and its implementations on them.
class Scene : public Arena {
 public:
  virtual Contender prepare(const std::string& implementation) = 0;
};

struct Workload {
  std::string operation;
  std::string description;
  std::int64_t elements = 0;
  std::int64_t bytes_read = 0;
  std::int64_t bytes_written = 0;
  std::vector<std::string> implementations;  ///< Those that apply, in the order in which they run.
  /// Throws `Skip` if it doesn't fit in memory.
  std::function<std::unique_ptr<Scene>(Space&, std::uint64_t seed)> set_up = {};
};

}  // namespace restride::bench
