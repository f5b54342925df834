#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "input/filter.hpp"
#include "measure/sampling.hpp"
#include "measure/soak.hpp"
#include "operands.hpp"

namespace restride::bench {

/// What every command that measures has in common.
struct RunSettings {
  std::string command;                       ///< The command line, for the record.
  std::map<std::string, std::string> facts;  ///< More for the record.
  std::string node;                          ///< This one's name.
  Place place = Place::host;
  std::optional<int> device;
  std::optional<double> nominal_gb_per_s;  ///< In place of what the device reports.
  std::vector<std::string> kokkos_arguments;

  std::vector<std::string> implementations;  ///< Empty for the default ones.
  bool tune = false;
  bool candidates = false;
  Filter filter;
  std::uint64_t seed = 1;
  Sampling sampling;
  MemoryTest memory_test;
  double timeout = 600;

  bool explain = false;
  std::string json;
  std::string csv;
  std::string score;  ///< The implementation to score against; empty for no score.
  double rank_tolerance = 0.1;
  /// It is a check: it goes on without the ranks that stop, and its files always get its verdict.
  bool gives_verdict = false;
  bool brief = false;  ///< The verdict's line is all that is printed.
};

}  // namespace restride::bench
