// Runs one job on this rank, in step with the others.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "measure/implementations.hpp"
#include "measure/measure.hpp"
#include "measure/nvml.hpp"
#include "measure/row.hpp"
#include "run/settings.hpp"
#include "run/world.hpp"

namespace restride::bench {

class Runner {
 public:
  Runner(World& world, Space& space, const RunSettings& settings);

  [[nodiscard]] const Nvml& nvml() const { return nvml_; }

  /// A floor counts the sectors in which a GPU reaches its memory, past its cache.
  [[nodiscard]] bool has_floors() const;

  /// The implementations that run on any of the jobs. Throws `UsageError` if there is none, or if
  /// the one to score against is not among them.
  [[nodiscard]] std::vector<std::string> columns(const std::vector<Job>& jobs) const;

  /// `starting` is told of each implementation, and returns false to leave out it and the rest.
  /// A long test asks again as it goes, with no name.
  Rows run(const Job& job, const std::function<bool(const std::string&)>& starting);

 private:
  [[nodiscard]] bool wants(const std::string& name, bool by_default) const;
  [[nodiscard]] bool picks(const Implementation& implementation, const Job& job) const;
  [[nodiscard]] std::vector<Implementation> contenders(const Job& job, const Trial& trial) const;
  std::unique_ptr<Arena> prepare(const Job& job, std::vector<Entrant>& entrants) const;
  Row run_memory_test(const Job& job, const std::function<bool()>& going);
  Row run_wait(const Job& job);
  void annotate(const Job& job, Rows& rows) const;

  World* world_;
  Space* space_;
  const RunSettings* settings_;
  Nvml nvml_;
  std::optional<double> nominal_gb_per_s_;
  std::optional<double> timer_offset_;
  std::optional<double> copy_rate_;
};

}  // namespace restride::bench
