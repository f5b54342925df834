#include "measure/nvml.hpp"

#include "support.hpp"

namespace restride::bench {
namespace {

using testing::IsEmpty;
using testing::Pair;
using testing::UnorderedElementsAre;

TEST(Nvml, RecordsClocksAndFindsNoFaultWithAnIdleGpu) {
  const Nvml nvml("calm", FAKE_NVML);
  EXPECT_EQ(nvml.driver_version(), "580.1");
  EXPECT_THAT(nvml.read().counters,
              UnorderedElementsAre(Pair("sm_mhz", 1980), Pair("memory_mhz", 2619),
                                   Pair("throttled", 0), Pair("other_processes", 0)));
  EXPECT_EQ(nvml.read().taint, "");
}

TEST(Nvml, NamesThrottlingAndOtherProcesses) {
  EXPECT_EQ(Nvml("hot", FAKE_NVML).read().taint,
            "throttled by hardware thermal slowdown and shared with 2 other processes");
}

TEST(Nvml, IsSilentWithoutTheLibraryOrTheGpu) {
  EXPECT_THAT(Nvml("calm", "libno-such-nvml.so").read().counters, IsEmpty());
  EXPECT_THAT(Nvml("elsewhere", FAKE_NVML).read().counters, IsEmpty());
}

}  // namespace
}  // namespace restride::bench
