// A GPU's clocks, throttling, errors and other users. NVML comes with the driver and is loaded at
// run time, so the build needs neither its header nor its library.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace restride::bench {

class Nvml {
 public:
  /// Reads nothing, without complaint, if the library or the GPU is not there.
  explicit Nvml(const std::string& pci_bus_id, const char* library = "libnvidia-ml.so.1");

  /// Such as "580.65.06"; empty if unknown.
  [[nodiscard]] std::string driver_version() const;

  struct Reading {
    /// Those that the driver gave of `sm_mhz`, `memory_mhz`, `throttled` and `other_processes`.
    std::map<std::string, double> counters;
    std::string taint;  ///< Why a timing from this moment can't be trusted; empty if it can.
  };

  [[nodiscard]] Reading read() const;

  static constexpr const char* power_cap = "power cap";

  /// What holds the clocks back at this moment.
  [[nodiscard]] std::vector<std::string> throttling() const;

  /// Since the driver was loaded. Nothing if the GPU has no ECC.
  [[nodiscard]] std::optional<unsigned long long> uncorrected_errors() const;

 private:
  template <class... Arguments>
  bool call(const char* function, Arguments... arguments) const;

  std::shared_ptr<void> library_;
  void* device_ = nullptr;
};

}  // namespace restride::bench
