// Arrays on which implementations are checked and timed.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "measure/space.hpp"

namespace restride::bench {

/// What the output should hold after a run.
enum class Expect {
  result,  ///< The case's result, and what it held before everywhere around it.
  once,    ///< The same, after exactly one run.
  bytes,   ///< A plain copy of the inputs' first bytes. For a fill, these are all `memset_byte`.
};

/// An implementation, ready to run.
struct Contender {
  Task task;
  std::string label = {};  ///< For restride, the plan.
  Expect expect = Expect::result;
  std::map<std::string, double> counters = {};
};

class Arena {
 public:
  virtual ~Arena() = default;

  [[nodiscard]] virtual Space& space() const = 0;

  /// Of a plain copy that moves as much as the case does.
  [[nodiscard]] virtual std::int64_t plain_bytes() const = 0;

  /// Leaves nothing of the answer in the output.
  virtual void poison() = 0;

  /// Empty if the output is right. Otherwise it says where it is wrong.
  virtual std::string verify(Expect expect) = 0;

  /// Whether the task has work for the host, which a device's clock would miss.
  [[nodiscard]] virtual bool needs_wall_time() const = 0;

  /// For work that all ranks do together, the largest of their values. It waits for them all.
  virtual double agree(double mine) { return mine; }
};

}  // namespace restride::bench
