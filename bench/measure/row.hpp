#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "measure/sampling.hpp"

namespace restride::bench {

/// The counter that holds the bandwidth which a row's device should have by its clock and bus.
inline constexpr const char* nominal_counter = "nominal_GB_per_s";

/// The counter that holds the sector floor's time over the row's.
inline constexpr const char* floor_counter = "of_floor";

/// The counter that holds the milliseconds in which a batch or an exchange was set up.
inline constexpr const char* planning_counter = "planning_ms";

/// The counter that is 1 if the bytes cross a link, to the host or to another GPU.
inline constexpr const char* link_counter = "link";

inline constexpr const char* exchange_operation = "exchange";
inline constexpr const char* memory_operation = "memory";
inline constexpr const char* peer_operation = "peer";

/// Whether the times of an operation tell one rank from another. An exchange takes every rank as
/// long as the slowest, and a test of the free memory has no fixed size.
inline bool rates_a_rank(std::string_view operation) {
  return operation != exchange_operation && operation != memory_operation;
}

/// What one implementation did on one case, on one rank.
struct Row {
  std::string list;
  std::string operation;
  std::string name;
  std::string implementation;  ///< Empty if the whole case was skipped.
  int rank = 0;
  std::string description;
  std::string label;

  std::int64_t elements = 0;
  std::int64_t bytes_read = 0;
  std::int64_t bytes_written = 0;
  bool converts = false;

  Timing timing;
  double of_memcpy = 0;  ///< Of the baseline, and zero if that was not run.
  std::map<std::string, double> counters;

  std::string error;      ///< Why the result is wrong.
  std::string skipped;    ///< Why there is none.
  bool refused = false;   ///< The library would not take the overrides.
  std::string shortfall;  ///< Why `check` found it too slow.
  std::string fault;      ///< What else `check` found wrong with the machine.
  std::string taint;      ///< Why the time can't be trusted.

  [[nodiscard]] bool timed() const { return timing.samples > 0; }
  /// Timed and right: only these rows count towards a figure.
  [[nodiscard]] bool good() const { return timed() && error.empty(); }

  [[nodiscard]] double per_second(std::int64_t count) const {
    return timing.median > 0 ? static_cast<double>(count) / timing.median : 0;
  }
  [[nodiscard]] double gb_per_s() const { return per_second(bytes_read + bytes_written) / 1e9; }

  /// The implementation that the others are a share of.
  [[nodiscard]] std::string baseline() const { return operation == "fill" ? "memset" : "memcpy"; }

  /// `OP/CASE/IMPL`.
  [[nodiscard]] std::string full_name() const {
    return operation + "/" + name + (implementation.empty() ? "" : "/" + implementation);
  }
};

using Rows = std::vector<Row>;

}  // namespace restride::bench
