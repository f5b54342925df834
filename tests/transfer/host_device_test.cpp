// Copies between host and device, on the build's GPU or the emulated one.
#include <gtest/gtest.h>

#include <deque>
#include <memory>
#include <new>
#include <stdexcept>

#include <restride/workspace.hpp>

#include "support/cases.hpp"
#include "support/expect_error.hpp"

namespace restride::test {
namespace {

struct Sides {
  Memory dst;
  Memory src;
};

class HostDevice : public testing::TestWithParam<Sides> {
 protected:
  void check(const Case& spec, const Options& options = {}) {
    if (HasFailure()) return;
    Trial trial(spec, GetParam().dst, GetParam().src);
    gpu_->run(trial.call(), options);
    // A copy into pageable memory is complete on return.
    if (GetParam().dst != Memory::host) gpu_->fence();
    EXPECT_TRUE(trial.holds_result());
  }

  const std::unique_ptr<Space> gpu_ = make_gpu();
};

TEST_P(HostDevice, AnyLayoutsAndTypesThroughASmallWorkspace) {
  Random random(91);
  for (const std::size_t bytes :
       {Workspace::min_bytes, std::size_t{20'000}, std::size_t{300'000}}) {
    Workspace workspace(bytes);
    for (int i = 0; i < cases(bytes > 100'000 ? 10 : 25); ++i) {
      const Element to = i % 3 == 0   ? Element(random.pick(real_types))
                         : i % 7 == 1 ? Element(12)
                                      : Element(random.pick(word_types));
      const Element from = i % 3 == 0 ? Element(random.pick(real_types)) : to;
      const std::int64_t count =
          random.between(1, 4 * static_cast<std::int64_t>(bytes) / from.size);
      check(random_copy(random, to, from, count), {.workspace = &workspace});
    }
  }
}

TEST_P(HostDevice, OperandsOfEveryKind) {
  Random random(92);
  Workspace workspace(20'000);
  for (int i = 0; i < cases(40); ++i) {
    Case spec = random_wild_case(random, random.pick({50, 5'000, 40'000}));
    spec.addend.reset();
    check(spec, {.workspace = &workspace});
  }
}

TEST_P(HostDevice, InteriorsOfGridsWithLongRows) {
  Workspace workspace(std::size_t{3} << 20U);
  const Layout interior =
      right(Dtype::f64, {quick() ? 3 : 9, 342, 262}).slice(1, 1, 301).slice(2, 1, 261);
  const Layout packed = left(Dtype::f64, interior.extents);
  check({interior, packed}, {.workspace = &workspace});
  check({packed, interior}, {.workspace = &workspace});
}

TEST_P(HostDevice, WithTheSharedWorkspace) {
  for (const Extents& extents : {Extents{}, Extents{1000}, Extents{quick() ? 301 : 2501, 1001}}) {
    check({left(Dtype::f32, extents), right(Dtype::f32, extents)});
    check({right(Dtype::f32, extents), right(Dtype::f32, extents)});
  }
}

TEST_P(HostDevice, OverridesApplyOrAreRefused) {
  const Case spec{left(Dtype::f32, {401, 300}), right(Dtype::f32, {401, 300})};
  Workspace workspace(100'000);
  check(spec, {.kernel = Kernel::indexed, .teams = 3, .workspace = &workspace});
  Trial trial(spec, GetParam().dst, GetParam().src);
  EXPECT_THROW(gpu_->run(trial.call(), {.kernel = Kernel::contiguous}), Error);
  gpu_->fence();
  EXPECT_TRUE(trial.is_untouched());
}

TEST_P(HostDevice, InstancesShareAWorkspace) {
  auto instances = gpu_->split(2);
  while (instances.size() < 2) instances.push_back(make_gpu());
  Workspace workspace(200'000);
  std::deque<Trial> trials;
  for (int i = 0; i < 4; ++i) {
    const Extents extents{300 + i, 400};
    trials.emplace_back(Case{left(Dtype::f32, extents), right(Dtype::f64, extents)}, GetParam().dst,
                        GetParam().src);
  }
  for (int i = 0; i < 4; ++i) {
    instances[i % 2]->run(trials[i].call(), {.workspace = &workspace});
  }
  for (const auto& instance : instances) instance->fence();
  for (Trial& trial : trials) EXPECT_TRUE(trial.holds_result());
}

TEST_P(HostDevice, APlanOutlivesItsWorkspace) {
  Trial trial({left(Dtype::f32, {401, 300}), right(Dtype::f32, {401, 300})}, GetParam().dst,
              GetParam().src);
  const Call& call = trial.call();
  auto workspace = std::make_unique<Workspace>(100'000);
  const Plan plan = gpu_->plan(call, {.workspace = workspace.get()});
  for (int turn = 0; turn < 2; ++turn, workspace.reset()) {
    gpu_->execute(plan, call);
    gpu_->fence();
    EXPECT_TRUE(trial.holds_result());
  }
}

TEST_P(HostDevice, PermutesPlansAndBlockingCalls) {
  Trial trial(dense_permute(Dtype::f32, {50, 61, 70}, {2, 0, 1}), GetParam().dst, GetParam().src);
  const Call& call = trial.call();
  gpu_->execute(gpu_->plan(call, {}), call);
  gpu_->fence();
  EXPECT_TRUE(trial.holds_result());
  if (default_memory() != Memory::device) return;
  run_blocking(call);
  EXPECT_TRUE(trial.holds_result());
}

INSTANTIATE_TEST_SUITE_P(
    , HostDevice,
    testing::Values(Sides{Memory::device, Memory::host}, Sides{Memory::host, Memory::device},
                    Sides{Memory::device, Memory::pinned}, Sides{Memory::pinned, Memory::device},
                    Sides{Memory::managed, Memory::host}, Sides{Memory::pinned, Memory::managed},
                    Sides{Memory::pinned, Memory::host}),
    [](const auto& sides) {
      return std::string(to_string(sides.param.src)) + "_to_" +
             std::string(to_string(sides.param.dst));
    });

TEST(Workspaces, StayWithinTheBytesAskedFor) {
  EXPECT_EQ(Workspace(Workspace::min_bytes).bytes(), Workspace::min_bytes);
  EXPECT_EQ(Workspace(5000).bytes(), 4608U);
  EXPECT_LE(Workspace::default_bytes, std::size_t{256} << 20U);
  EXPECT_TRUE(throws_naming({"511"}, [] { const Workspace workspace(511); }));
}

TEST(Workspaces, ThrowIfMemoryIsShort) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer ends the program at an allocation of this size";
#endif
  if (quick()) GTEST_SKIP() << "a checker would report the failed allocation";
  EXPECT_THROW(const Workspace workspace(std::size_t{1} << 60U), std::exception);
}

}  // namespace
}  // namespace restride::test
