// The checking must catch implementations that are wrong on purpose. In a GPU build this runs on
// the GPU.
#include "measure/measure.hpp"

#include <cmath>

#include "input/fields.hpp"
#include "measure/gpu.hpp"
#include "measure/trial.hpp"
#include "support.hpp"

namespace restride::bench {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Measure : public testing::Test {
 protected:
  /// Runs the oracle as the implementation, then `spoil` on its output.
  Row run_spoiled(const std::function<void(std::byte* dst)>& spoil) {
    return run([&](const Operands& operands) {
      space_->oracle(operands);
      spoil(static_cast<std::byte*>(operands.dst.data));
    });
  }

  Row run(const std::function<void(const Operands&)>& body, bool ours = false) {
    const Job job{"", case_from(Operation::copy, fields_)};
    Trial trial(*space_, job.work, 1);
    const auto prepare = [&] { return Contender{[&] { body(trial.operands()); }}; };
    return measure(job, trial, {"mine", prepare, ours}, {.hot = true, .max_time = 0});
  }

  void zero(std::byte* at) { space_->set(at, std::byte{0}, 4); }

  std::unique_ptr<Space> space_ = built_for_gpu() ? make_gpu_space(1) : make_host_space(1);
  Fields fields_{{"dtype", "f32"},     {"shape", "5x7"},     {"src_order", "1 0"},
                 {"dst_order", "0 1"}, {"dst_alloc", "6x7"}, {"dst_offset", "3"}};
};

TEST_F(Measure, ARightResultIsTimed) {
  const Row row = run_spoiled([](std::byte*) {});
  EXPECT_EQ(row.error, "");
  EXPECT_GE(row.timing.samples, 7);
  EXPECT_EQ(row.bytes_read, 140);
}

TEST_F(Measure, AWrongElementIsNamed) {
  const Row row = run_spoiled([&](std::byte* dst) {
    zero(dst + 4 * (2 + 6 * 3));
    zero(dst + 4 * (4 + 6 * 6));
  });
  EXPECT_THAT(row.error, StartsWith("2 wrong elements, the first at index (2, 3), which is 0 and"));
  EXPECT_THAT(row.error, testing::ContainsRegex("largest difference [0-9]"));
}

TEST_F(Measure, AWriteIntoPaddingOrGuardsIsCaught) {
  for (const int offset : {5, -1, -20, 50}) {
    EXPECT_THAT(run_spoiled([&](std::byte* dst) { zero(dst + 4 * offset); }).error,
                HasSubstr("outside the array, " + std::to_string(offset) + " elements"));
  }
}

TEST_F(Measure, DoingNothingIsWrongEvenAfterARightRun) {
  ASSERT_EQ(run_spoiled([](std::byte*) {}).error, "");
  EXPECT_THAT(run([](const Operands&) {}).error, StartsWith("35 wrong elements"));
}

TEST_F(Measure, GoingWrongOnALaterRunIsCaught) {
  int runs = 0;
  const auto from_the_third = [&](std::byte* dst) {
    if (++runs > 2) zero(dst);
  };
  EXPECT_THAT(run_spoiled(from_the_third).error, HasSubstr("index (0, 0)"));
}

TEST_F(Measure, AnExceptionSkipsARivalButFailsTheLibrary) {
  const auto fail = [](const Operands&) { throw std::runtime_error("no"); };
  EXPECT_EQ(run(fail).skipped, "no");
  EXPECT_EQ(run(fail, true).error, "no");
}

TEST_F(Measure, ATransferIsCheckedOnEitherSide) {
  for (const char* side : {"src_memory", "dst_memory"}) {
    fields_ = {{"dtype", "u8"}, {"shape", "1000"}, {side, "host"}};
    const auto move = [&](std::int64_t bytes) {
      return run([&](const Operands& on) {
        space_->copy(static_cast<std::byte*>(on.dst.data), static_cast<std::byte*>(on.src.data),
                     bytes);
      });
    };
    EXPECT_EQ(move(1000).error, "");
    EXPECT_THAT(move(990).error, HasSubstr("index (990)"));
  }
}

TEST_F(Measure, ACaseBeyondMemoryIsSkipped) {
  fields_ = {{"dtype", "f64"}, {"shape", "1Gix1Mi"}};
  EXPECT_THAT([&] { run([](const Operands&) {}); },
              testing::ThrowsMessage<Skip>(HasSubstr("GB of")));
}

TEST(Sampling, TheSummaryIgnoresAnOutlier) {
  const Timing timing = summarize({10, 11, 9, 1000, 10});
  EXPECT_EQ(timing.median, 10);
  EXPECT_NEAR(timing.spread, 0.148, 0.001);
  EXPECT_EQ(timing.max, 1000);
}

TEST(Sampling, MoreNoiseTakesMoreSamples) {
  const auto samples_at = [](double noise) {
    int i = 0;
    return sample({.max_time = 600}, [&] { return 1 + noise * std::sin(++i); }).samples;
  };
  EXPECT_EQ(samples_at(0.001), 7);
  EXPECT_THAT(samples_at(0.02), testing::AllOf(testing::Gt(30), testing::Lt(200)));
  EXPECT_EQ(samples_at(0.5), 1000);
}

}  // namespace
}  // namespace restride::bench
