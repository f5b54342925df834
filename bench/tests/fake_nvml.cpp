// An NVML with one GPU, which is calm at the bus address "calm" and troubled at "hot".
#include <cstdio>
#include <string_view>

namespace {

bool hot = false;

}  // namespace

extern "C" {

int nvmlInit_v2() { return 0; }

int nvmlDeviceGetHandleByPciBusId_v2(const char* bus, void** device) {
  constexpr int not_found = 6;
  hot = std::string_view(bus) == "hot";
  *device = &hot;
  return hot || std::string_view(bus) == "calm" ? 0 : not_found;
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
  *reasons = hot ? hardware_thermal : idle;
  return 0;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void* /*device*/, unsigned* count, void* /*list*/) {
  *count = hot ? 3 : 1;
  return 0;
}
}
