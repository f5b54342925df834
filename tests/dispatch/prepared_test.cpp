// A call is prepared once, and what was prepared never serves a call that it is wrong for.
#include <thread>

#include "dispatch/cache.hpp"
#include "support/cases.hpp"
#include "support/expect_error.hpp"
#include "support/fixture.hpp"
#include "support/lowered.hpp"

namespace restride::test {
namespace {

/// Preparing a call is all that asks an instance for its GPU, and so that is counted.
struct Counting {
  using execution_space = Counting;
  mutable int prepared = 0;
};

}  // namespace
}  // namespace restride::test

template <>
const restride::detail::SpaceTable& restride::detail::space_table<restride::test::Counting>() {
  static constexpr SpaceTable table{.kernels = nullptr,
                                    .gpu = [](const void* space) -> const GpuModel& {
                                      ++static_cast<const test::Counting*>(space)->prepared;
                                      return reference_gpu();
                                    },
                                    .concurrency = [](const void* /*space*/) { return 1; },
                                    .fence = nullptr,
                                    .for_blocks = nullptr};
  return table;
}

namespace restride::test {
namespace {

/// How many of these copies of so many elements had to be prepared.
int prepare_copies(Dtype dtype, std::int64_t first, std::int64_t end) {
  const Counting space;
  for (std::int64_t count = first; count < end; ++count) {
    const auto at = [&](std::intptr_t address) {
      return right(dtype, {count}).at(reinterpret_cast<std::byte*>(address << 30), Memory::host);
    };
    detail::prepared(detail::Executor(space), lowered({at(1), at(2)}), {});
  }
  return space.prepared;
}

TEST(PreparedCalls, OfEqualBytesDoNotEvictEachOther) {
  std::jthread([] {
    for (const int expected : {1, 0, 0}) {
      EXPECT_EQ(prepare_copies(Dtype::f64, 128, 129), expected);
      EXPECT_EQ(prepare_copies(Dtype::f32, 256, 257), expected);
    }
  });
}

TEST(PreparedCalls, AreAllKeptUpToTheLimitWhateverOtherThreadsDo) {
  constexpr auto limit = static_cast<int>(detail::max_cached_plans);
  const auto work = [&] {
    EXPECT_EQ(prepare_copies(Dtype::f64, 1, 1 + limit), limit);
    for (int round = 0; round < 20; ++round) EXPECT_EQ(prepare_copies(Dtype::f64, 1, 1 + limit), 0);
    prepare_copies(Dtype::f64, 1, 1 + 3 * limit);
    EXPECT_GE(prepare_copies(Dtype::f64, 1, 1 + 3 * limit), 2 * limit);
  };
  const std::jthread first(work);
  const std::jthread second(work);
}

class Repeated : public PropertyTest {};

// Boxes of one shape and alignment have one key, however they lie to each other.
TEST_P(Repeated, CallsAreCheckedForOverlapAtEveryDistance) {
  const Layout grid = right(Dtype::c128, {9, 24});
  const Allocation memory(space().memory(), grid.end());
  const auto box = [&](int row, int column, bool turned) {
    const Layout part = grid.slice(0, row, row + 3).slice(1, column, column + 4);
    return (turned ? part.flipped(0) : part).at(memory.data(), memory.memory());
  };
  for (const bool turned : {false, true}) {
    const Array dst = box(3, 10, turned);
    const Plan plan = space().plan({dst, box(0, 0, false)}, {});
    for (int place = 0; place < 2 * 7 * 11; ++place) {
      const int row = place % 7;
      const int column = place / 7 % 11 * 2;
      const bool itself = row == 3 && column == 10 && !turned;
      const bool shared = std::abs(row - 3) < 3 && std::abs(column - 10) < 4 && !itself;
      const Call call{dst, box(row, column, false)};
      EXPECT_EQ(throws_naming({"overlap"}, [&] { space().run(call, {}); }), shared) << place;
      EXPECT_EQ(throws_naming({"overlap"}, [&] { space().execute(plan, call); }), shared) << place;
    }
  }
  space().fence();
}

TEST_P(Repeated, CallsAreRefusedANullPointerOrAReadOnlyOutput) {
  const Trial trial({right(Dtype::f32, {64}), right(Dtype::f32, {64})}, space().memory());
  space().run(trial.call(), {});
  Call call = trial.call();
  call.src.data = nullptr;
  EXPECT_TRUE(throws_naming({"null"}, [&] { space().run(call, {}); }));
  call = trial.call();
  call.dst.read_only = true;
  EXPECT_TRUE(throws_naming({"read-only"}, [&] { space().run(call, {}); }));
  space().fence();
}

TEST_P(Repeated, CallsAndPlansTakeAnyFactors) {
  Random random(250);
  for (int i = 0; i < cases(40) && !HasFailure(); ++i) {
    Case spec = random_wild_case(random, 600);
    std::optional<Plan> plan;
    for (const double factor : {2.0, 3.0, 0.5, -2.0, 0.0, 1.0, 0.25}) {
      (spec.addend && random.one_in(2) ? *spec.addend : spec.src).factor = factor;
      Trial trial(spec, space().memory());
      if (!plan) plan = space().plan(trial.call(), {});
      EXPECT_TRUE(check_override(trial, {}));
      space().execute(*plan, trial.call());
      space().fence();
      EXPECT_TRUE(trial.holds_result());
    }
  }
}

RESTRIDE_ON_EVERY_SPACE(Repeated);

}  // namespace
}  // namespace restride::test
