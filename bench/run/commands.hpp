// What each command does once its flags are parsed.
#pragma once

#include <optional>
#include <string>

#include "batch/lists.hpp"
#include "errors.hpp"
#include "exchange/scene.hpp"
#include "fleet/fleet.hpp"
#include "results/compare.hpp"
#include "run/check.hpp"
#include "run/selection.hpp"
#include "run/settings.hpp"
#include "run/world.hpp"
#include "sweep/sweep.hpp"

namespace restride::bench {

enum class Command {
  tour,
  add,
  copy,
  fill,
  batch,
  take,
  exchange,
  overhead,
  sweep,
  check,
  compare,
  fleet
};

struct Invocation {
  Command command = Command::tour;
  RunSettings run;
  double scale = 1;
  bool list = false;

  Selection selection;
  Options overrides;
  std::optional<Mesh> mesh;
  std::optional<ExchangeCase> exchange;
  Buffers buffers = Buffers::automatic;

  SweepRequest sweep;
  double timer_tolerance_us = 3;

  Thresholds thresholds;
  std::optional<double> min_of_memcpy;
  int retries = 2;
  std::optional<int> processes;
  bool deep = false;

  // For `check` and `fleet`.
  std::string baseline;
  std::optional<double> tolerance;
  std::optional<int> gpus;

  FleetSettings fleet;
  std::vector<std::string> expected_hosts;

  std::string old_file;
  std::string new_file;
  CompareSettings compare;
};

/// Throws `UsageError` if a file would be both read and written, or written twice.
void require_distinct_files(const Invocation& invocation);

ExitCode carry_out(const Invocation& invocation, World& world);

}  // namespace restride::bench
