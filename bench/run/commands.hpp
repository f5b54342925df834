// What each command does once its flags are parsed.
#pragma once

#include <optional>
#include <string>

#include "batch/lists.hpp"
#include "errors.hpp"
#include "exchange/scene.hpp"
#include "results/compare.hpp"
#include "run/check.hpp"
#include "run/selection.hpp"
#include "run/settings.hpp"
#include "run/world.hpp"
#include "sweep/sweep.hpp"

namespace restride::bench {

enum class Command { tour, add, copy, fill, batch, exchange, overhead, sweep, check, compare };

struct Invocation {
  Command command = Command::tour;
  RunSettings run;
  double timeout = 600;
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

  std::string old_file;
  std::string new_file;
  CompareSettings compare;
};

ExitCode carry_out(const Invocation& invocation, World& world);

}  // namespace restride::bench
