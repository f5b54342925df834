// The deep level on the host, with stand-ins for a GPU's memory, for another GPU and for NVML.
#include <sys/mman.h>
#include <unistd.h>

#include "measure/measure.hpp"
#include "measure/peer_copy.hpp"
#include "measure/soak.hpp"
#include "support.hpp"

namespace restride::bench {
namespace {

using testing::HasSubstr;

constexpr std::int64_t bytes = 256 * page_bytes;

/// With `aliased`, two of its pages are one, as if an address line were stuck.
std::shared_ptr<std::byte> stand_in(bool aliased) {
  const int file = memfd_create("memory", 0);
  EXPECT_EQ(ftruncate(file, bytes), 0);
  constexpr int access = PROT_READ | PROT_WRITE;
  auto* data = static_cast<std::byte*>(mmap(nullptr, bytes, access, MAP_SHARED, file, 0));
  if (aliased) {
    EXPECT_NE(mmap(data + bytes / 2, page_bytes, access, MAP_SHARED | MAP_FIXED, file, 0),
              MAP_FAILED);
  }
  close(file);
  return {data, [](std::byte* mapped) { munmap(mapped, bytes); }};
}

class Deep : public testing::Test {
 protected:
  Row soak(const char* gpu, bool allows_power_cap = false) {
    Row row;
    test_memory(row, *space_, memory_, Nvml(gpu, FAKE_NVML), {0, allows_power_cap}, going_);
    return row;
  }

  Row copy_to_peer(bool aliased) {
    const Job job = peer_job(1, bytes, [&](int, std::int64_t) { return stand_in(aliased); });
    const auto scene = job.workload->set_up(*space_, 1);
    return measure(job, *scene, {"memcpy", [&] { return scene->prepare("memcpy"); }, false},
                   {.hot = true, .max_time = 0});
  }

  std::unique_ptr<Space> space_ = make_host_space(1);
  Claim memory_{stand_in(false), bytes, bytes};
  std::function<bool()> going_ = [] { return true; };
};

TEST_F(Deep, SoundMemoryPassesTwice) {
  const Row row = soak("calm");
  EXPECT_EQ(row.error + row.fault, "");
  EXPECT_EQ(row.timing.samples, 2);
  EXPECT_GT(row.bytes_written, 0.98 * bytes);
}

TEST_F(Deep, ABitThatIsStuckEitherWayIsFound) {
  for (const std::byte stuck : {std::byte{0}, std::byte{8}}) {
    going_ = [&] {
      std::byte& cell = memory_.data.get()[54321];
      cell = (cell & ~std::byte{8}) | stuck;
      return true;
    };
    EXPECT_THAT(soak("calm").error, HasSubstr("byte 54321 "));
  }
}

TEST_F(Deep, AliasedAddressesAreFound) {
  memory_.data = stand_in(true);
  EXPECT_THAT(soak("calm").error, HasSubstr("in pass 1"));
}

TEST_F(Deep, TooLittleMemoryThrottlingAndEccErrorsAreFaults) {
  EXPECT_EQ(soak("hot", true).fault, "throttled by hardware thermal slowdown");
  EXPECT_EQ(soak("capped").fault, "throttled by power cap");
  EXPECT_EQ(soak("capped", true).fault, "");
  EXPECT_EQ(soak("worn").fault, "uncorrected ECC errors: 2");
  memory_.free_bytes = 2 * bytes;
  EXPECT_THAT(soak("calm").fault, HasSubstr("only 50% of the free memory"));
}

TEST_F(Deep, ACopyToAnotherGpuIsChecked) {
  const Row row = copy_to_peer(false);
  EXPECT_TRUE(row.good());
  EXPECT_EQ(row.full_name(), "peer/to_gpu_plus_1/memcpy");
  EXPECT_THAT(copy_to_peer(true).error, HasSubstr("came back wrong"));
}

}  // namespace
}  // namespace restride::bench
