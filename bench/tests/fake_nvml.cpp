// An NVML with one GPU, whose state is its bus address: "calm", "hot", "capped" or "worn".
#include <cstdio>
#include <string>

namespace {

std::string state;

}  // namespace

extern "C" {

int nvmlInit_v2() { return 0; }

int nvmlDeviceGetHandleByPciBusId_v2(const char* bus, void** device) {
  constexpr int not_found = 6;
  state = bus;
  *device = &state;
  return state == "elsewhere" ? not_found : 0;
}

int nvmlSystemGetDriverVersion(char* version, unsigned length) {
  std::snprintf(version, length, "580.1");
  return 0;
}

int nvmlDeviceGetClockInfo(void* /*device*/, int clock, unsigned* mhz) {
  *mhz = clock == 1 ? 1980 : 2619;
  return 0;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* /*device*/, unsigned long long* reasons) {
  constexpr unsigned idle = 0x1;
  constexpr unsigned hardware_thermal = 0x40;
  constexpr unsigned power_cap = 0x4;
  *reasons = state == "hot" ? hardware_thermal : state == "capped" ? power_cap : idle;
  return 0;
}

int nvmlDeviceGetTotalEccErrors(void* /*device*/, int kind, int since, unsigned long long* count) {
  // Corrected errors, and those from before the driver was loaded, are no fault.
  const bool counts = kind == 1 && since == 0;
  *count = !counts ? 9 : state == "worn" ? 2 : 0;
  return 0;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void* /*device*/, unsigned* count, void* /*list*/) {
  *count = state == "hot" ? 3 : 1;
  return 0;
}
}
