// Which instruction set this processor runs.
#include "cpu/kernels/kernels.hpp"

#if defined(__x86_64__) && !defined(__HIP_DEVICE_COMPILE__)

#include <cpuid.h>

namespace restride::detail::cpu {

Isa best_isa() {
  static const Isa best = [] {
    __builtin_cpu_init();
    unsigned unused = 0;
    unsigned features = 0;
    __get_cpuid(1, &unused, &unused, &features, &unused);
    if (!__builtin_cpu_supports("avx2") || (features & bit_F16C) == 0) return Isa::portable;
    const bool wide = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi");
    return wide ? Isa::avx512 : Isa::avx2;
  }();
  return best;
}

const KernelSet& kernels_for(Isa isa) {
  if (isa == Isa::portable) return portable_kernels();
  return isa == Isa::avx2 ? avx2_kernels() : avx512_kernels();
}

}  // namespace restride::detail::cpu

#else

namespace restride::detail::cpu {

Isa best_isa() { return Isa::portable; }
const KernelSet& kernels_for(Isa /*isa*/) { return portable_kernels(); }

}  // namespace restride::detail::cpu

#endif
