#include "measure/nvml.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cstdint>
#include <vector>

namespace restride::bench {
namespace {

// The constants and layouts below are those of nvml.h.
constexpr int sm_clock = 1;
constexpr int memory_clock = 2;
constexpr int uncorrected = 1;
constexpr int volatile_count = 0;

struct Process {
  unsigned pid;
  unsigned long long used_memory;
  unsigned gpu_instance;
  unsigned compute_instance;
};

/// The reasons that mean trouble. The others are idleness and clocks that were set on purpose.
constexpr std::array<std::pair<unsigned long long, const char*>, 5> throttle_reasons{
    {{0x4, Nvml::power_cap},
     {0x8, "hardware slowdown"},
     {0x20, "software thermal slowdown"},
     {0x40, "hardware thermal slowdown"},
     {0x80, "power brake"}}};

}  // namespace

template <class... Arguments>
bool Nvml::call(const char* function, Arguments... arguments) const {
  void* address = library_ ? dlsym(library_.get(), function) : nullptr;
  return address != nullptr && reinterpret_cast<int (*)(Arguments...)>(address)(arguments...) == 0;
}

Nvml::Nvml(const std::string& pci_bus_id, const char* library) {
  void* opened = pci_bus_id.empty() ? nullptr : dlopen(library, RTLD_NOW | RTLD_NODELETE);
  if (opened == nullptr) return;
  library_.reset(opened, dlclose);
  if (!call("nvmlInit_v2") ||
      !call("nvmlDeviceGetHandleByPciBusId_v2", pci_bus_id.c_str(), &device_)) {
    library_.reset();
  }
}

std::string Nvml::driver_version() const {
  std::array<char, 80> version{};
  call("nvmlSystemGetDriverVersion", version.data(), static_cast<unsigned>(version.size()));
  return version.data();
}

std::vector<std::string> Nvml::throttling() const {
  std::vector<std::string> causes;
  unsigned long long mask = 0;
  if (!call("nvmlDeviceGetCurrentClocksThrottleReasons", device_, &mask)) return causes;
  for (const auto& [bit, cause] : throttle_reasons) {
    if ((mask & bit) != 0) causes.emplace_back(cause);
  }
  return causes;
}

std::optional<unsigned long long> Nvml::uncorrected_errors() const {
  unsigned long long count = 0;
  if (!call("nvmlDeviceGetTotalEccErrors", device_, uncorrected, volatile_count, &count)) return {};
  return count;
}

Nvml::Reading Nvml::read() const {
  Reading reading;
  std::vector<std::string> taints;
  for (const auto& [clock, name] : {std::pair{sm_clock, "sm_mhz"}, {memory_clock, "memory_mhz"}}) {
    unsigned mhz = 0;
    if (call("nvmlDeviceGetClockInfo", device_, clock, &mhz)) reading.counters[name] = mhz;
  }

  for (const std::string& cause : throttling()) taints.push_back("throttled by " + cause);
  if (library_) reading.counters["throttled"] = taints.empty() ? 0 : 1;

  // They are counted rather than matched with our own, because a container changes process numbers.
  std::array<Process, 256> processes{};
  if (unsigned count = processes.size();
      call("nvmlDeviceGetComputeRunningProcesses_v3", device_, &count, processes.data())) {
    const unsigned others = count > 0 ? count - 1 : 0;
    reading.counters["other_processes"] = others;
    if (others > 0) {
      taints.push_back(
          fmt::format("shared with {} other process{}", others, others == 1 ? "" : "es"));
    }
  }
  reading.taint = fmt::format("{}", fmt::join(taints, " and "));
  return reading;
}

}  // namespace restride::bench
