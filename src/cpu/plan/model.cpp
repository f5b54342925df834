#include "cpu/plan/model.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#if defined(__x86_64__) && !defined(__HIP_DEVICE_COMPILE__)
#define RESTRIDE_CPUID
#include <cpuid.h>
#endif

namespace restride::detail::cpu {
namespace {

CpuModel read_cpu() {
  CpuModel cpu;
#ifdef RESTRIDE_CPUID
  __builtin_cpu_init();
  unsigned version = 0;
  unsigned unused = 0;
  unsigned features = 0;
  __get_cpuid(1, &version, &unused, &features, &unused);
  if (__builtin_cpu_supports("avx2") && (features & bit_F16C) != 0) {
    const bool wide = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi");
    cpu.isa = wide ? Isa::avx512 : Isa::avx2;
  }
  // Zen 3 and Zen 4 share a family, and differ in the high digit of the model.
  const unsigned family = (version >> 8 & 0xf) + (version >> 20 & 0xff);
  const unsigned series = version >> 16 & 0xf;
  cpu.follows_steps =
      __builtin_cpu_is("amd") && (family < 0x19 || (family == 0x19 && series != 1 && series < 6));
#endif
#ifdef _SC_LEVEL1_DCACHE_ASSOC
  // A size that is not known is zero or less. The last level's may be that of a whole socket, of
  // which a core reaches a small part, so it only lowers the measured figure.
  const std::int64_t ways = sysconf(_SC_LEVEL1_DCACHE_ASSOC);
  const std::int64_t first = sysconf(_SC_LEVEL1_DCACHE_SIZE);
  const std::int64_t last = sysconf(_SC_LEVEL3_CACHE_SIZE);
  if (ways > 0 && first >= ways * line_bytes) {
    cpu.ways = ways;
    cpu.way_bytes = first / ways;
  }
  cpu.private_cache = std::max<std::int64_t>(cpu.private_cache, sysconf(_SC_LEVEL2_CACHE_SIZE));
  if (last > 0) cpu.shared_cache = std::min(cpu.shared_cache, last);
#endif
  return cpu;
}

}  // namespace

const CpuModel& this_cpu() {
  static const CpuModel cpu = read_cpu();
  return cpu;
}

const CpuModel& reference_cpu(Isa isa) {
  static constexpr std::array cpus{CpuModel{Isa::portable}, CpuModel{Isa::avx2},
                                   CpuModel{Isa::avx512, false}};
  return cpus.at(static_cast<std::size_t>(isa));
}

}  // namespace restride::detail::cpu
