// What a fleet's result files say, without the files: 16 bytes for each of their rows.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fleet/norms.hpp"

namespace restride::bench {

/// From the worst.
enum class Fault { wrong, failed, short_of_gpus, missing, unreadable, slow };

struct Finding {
  Fault fault;
  std::string reason;
};

/// One rank of one file: a GPU, or a CPU.
struct Device {
  std::string host;
  std::string model;
  std::string gpu;                      ///< Tells it from its node's other GPUs; empty for a CPU.
  std::string label;                    ///< Such as "GPU 2: ", before a reason.
  std::optional<Finding> finding = {};  ///< By its own file's account.
};

struct Sample {
  std::uint32_t device;
  float seconds;
  float error;
  bool disturbed;
};

struct Survey {
  std::vector<Device> devices;
  std::map<CaseKey, std::vector<Sample>> cases;
  std::map<std::string, std::string> unreadable;  ///< Why, for each such file.

  /// Throws `UsageError`, and adds nothing, if the run doesn't say whose its rows are.
  void add(const StoredRun& run);

  /// Of the devices that their own files find no fault with.
  [[nodiscard]] Norms norms() const;
};

/// A folder stands for the .json files in it.
Survey survey_files(const std::vector<std::string>& paths);

}  // namespace restride::bench
