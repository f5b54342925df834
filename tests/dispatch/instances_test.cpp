// Watches calls through Kokkos Tools: which instance runs them, and what they fence or allocate.
#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include <restride/error.hpp>
#include <restride/mirror.hpp>
#include <restride/workspace.hpp>

#include "support/cases.hpp"
#include "support/fixture.hpp"
#include "support/instances.hpp"
#include "support/lowered.hpp"

namespace restride::test {
namespace {

namespace tools = Kokkos::Tools::Experimental;
using Labels = std::vector<std::string>;

struct Events {
  Labels kernels;
  std::vector<std::uint32_t> instances;
  Labels fences;
  Labels allocations;
};

/// The callbacks take no context.
Events seen;

void on_kernel(const char* label, const std::uint32_t instance, std::uint64_t* /*id*/) {
  seen.kernels.emplace_back(label);
  seen.instances.push_back(instance);
}

/// On SYCL, Kokkos allocates and fences to hand a kernel its arguments.
bool is_for_arguments(std::string_view label) {
  return label.find("USMObject") != std::string_view::npos ||
         label.find("sycl_deallocate") != std::string_view::npos;
}

void on_fence(const char* label, const std::uint32_t /*instance*/, std::uint64_t* /*id*/) {
  // Kokkos itself fences around each kernel for as long as a tool listens.
  if (std::string_view(label).starts_with("Kokkos::Tools") || is_for_arguments(label)) return;
  seen.fences.emplace_back(label);
}

void on_allocation(const Kokkos::Tools::SpaceHandle /*space*/, const char* label,
                   const void* /*data*/, const std::uint64_t bytes) {
  // Kokkos reports an empty one at each launch of a team kernel on CUDA.
  if (bytes > 0 && !is_for_arguments(label)) seen.allocations.emplace_back(label);
}

template <class Action>
Events watch(const Action& action) {
  struct Listening {
    Listening() { listen(true); }
    ~Listening() { listen(false); }
    static void listen(bool on) {
      tools::set_begin_parallel_for_callback(on ? on_kernel : nullptr);
      tools::set_begin_fence_callback(on ? on_fence : nullptr);
      tools::set_allocate_data_callback(on ? on_allocation : nullptr);
    }
  };
  seen = {};
  const Listening listening;
  action();
  return seen;
}

class Instances : public SpaceTest {
 protected:
  /// One of its own, where Kokkos can make one.
  [[nodiscard]] const Space& instance() const {
    return others_.empty() ? space() : *others_.back();
  }

  const Case transpose_{left(Dtype::f32, {700, 500}), right(Dtype::f32, {700, 500})};

 private:
  std::vector<std::unique_ptr<Space>> others_ = space().split(2);
};

TEST_P(Instances, ACallLaunchesLabelledKernelsThereAndNeitherFencesNorAllocates) {
  const Layout run = right(Dtype::f32, {100'000});
  int watched = 0;
  for (const Case& spec : {transpose_, Case{run, run}, Case{run, run, run},
                           Case{left(Dtype::f16, {700, 500}), transpose_.src},
                           Case{transpose_.dst, transpose_.src, transpose_.dst}}) {
    Trial trial(spec, space().memory());
    for (const Kernel kernel : {Kernel::automatic, Kernel::contiguous, Kernel::rows, Kernel::tiled,
                                Kernel::indexed, Kernel::blocked}) {
      Events events;
      try {
        events = watch([&] { instance().run(trial.call(), {.kernel = kernel}); });
      } catch (const Error&) {
        ASSERT_NE(kernel, Kernel::automatic) << spec;
        continue;
      }
      ++watched;
      SCOPED_TRACE(to_string(kernel));
      EXPECT_FALSE(events.kernels.empty()) << spec;
      for (const std::string& label : events.kernels) EXPECT_TRUE(label.starts_with("restride::"));
      for (const std::uint32_t id : events.instances) EXPECT_EQ(id, instance().tools_id());
      EXPECT_EQ(events.fences, Labels()) << spec;
      EXPECT_EQ(events.allocations, Labels()) << spec;
      instance().fence();
      EXPECT_TRUE(trial.holds_result());
    }
  }
  EXPECT_GE(watched, 15);
}

TEST_P(Instances, ABatchLaunchesThereAndNeitherFencesNorAllocates) {
  const Layout run = right(Dtype::f32, {1'000});
  std::deque<Trial> trials;
  detail::BatchList batch;
  for (int k = 0; k < 12; ++k) {
    const Case spec = k == 0 ? transpose_ : k % 2 == 0 ? Case{run, run} : Case{run, run, run};
    batch.append(lowered(trials.emplace_back(spec, space().memory()).call()));
  }
  const BatchPlan plan = instance().plan(batch, {});
  const Events events = watch([&] { instance().execute(plan); });
  EXPECT_EQ(events.kernels, Labels(space().on_device() ? 3 : 1, "restride::batch")) << plan;
  EXPECT_EQ(std::ssize(events.kernels), plan.launches());
  for (const std::uint32_t id : events.instances) EXPECT_EQ(id, instance().tools_id());
  EXPECT_EQ(events.fences, Labels());
  EXPECT_EQ(events.allocations, Labels());
  instance().fence();
  for (Trial& trial : trials) EXPECT_TRUE(trial.holds_result());
}

TEST_P(Instances, PlanningAndACopyOntoItselfLaunchNothing) {
  const Trial trial(transpose_, space().memory());
  const Events events = watch([&] {
    (void)instance().plan(trial.call(), {}).candidates();
    instance().run({trial.call().dst, trial.call().dst}, {});
  });
  EXPECT_EQ(events.kernels, Labels());
  EXPECT_EQ(events.fences, Labels());
  EXPECT_EQ(events.allocations, Labels());
}

TEST_P(Instances, ACallWithoutOneWaitsBeforeAndAfter) {
  if (KOKKOS_VERSION < 30500) GTEST_SKIP() << "this Kokkos tells no tool of its fences";
  if (space().on_device() && default_memory() != Memory::device)
    GTEST_SKIP() << "no call finds the emulated GPU";
  Trial trial(transpose_, space().memory());
  EXPECT_GE(watch([&] { run_blocking(trial.call()); }).fences.size(), 2U);
  EXPECT_TRUE(trial.holds_result());
}

TEST_P(Instances, ACopyFromTheHostAllocatesNothingOnceItHasAWorkspace) {
  Trial trial(transpose_, space().memory(), Memory::host);
  Workspace workspace(1U << 20U);
  EXPECT_EQ(watch([&] { instance().run(trial.call(), {.workspace = &workspace}); }).allocations,
            Labels());
  instance().run(trial.call(), {});
  EXPECT_EQ(watch([&] { instance().run(trial.call(), {}); }).allocations, Labels());
  EXPECT_TRUE(trial.holds_result());
}

TEST_P(Instances, APlanIsForTheirOwnThreads) {
#ifdef KOKKOS_ENABLE_OPENMP
  omp_set_max_active_levels(2);  // Kokkos 5.2 divides its pool only if OpenMP may nest.
#endif
  const auto parts = space().split(2);
  if (GetParam() != "OpenMP" || parts.empty()) GTEST_SKIP() << "no pool was divided";
  const Trial trial(transpose_, space().memory());
  const auto threads = [&](const Space& exec) {
    const std::string plan = to_string(exec.plan(trial.call(), {}));
    return std::stoi(plan.substr(plan.rfind(',') + 1));
  };
  EXPECT_LT(threads(*parts.back()), threads(space()));
}

RESTRIDE_ON_EVERY_SPACE(Instances);

TEST(Mirrors, OnAnInstanceNeitherFenceNorUseAnother) {
  using Exec = Kokkos::DefaultExecutionSpace;
  auto instances = separate_instances(Exec(), 2);
  instances.resize(2);
  const Kokkos::View<float**, Kokkos::LayoutLeft> matrix("matrix", 30, 20);
  Kokkos::View<float**, Kokkos::LayoutRight> result;
  const Events events =
      watch([&] { result = mirror<Kokkos::LayoutRight, Exec>(instances[1], matrix); });
  instances[1].fence();
  EXPECT_EQ(events.fences, Labels());
  EXPECT_EQ(events.allocations, Labels{"matrix_mirror"});
  for (const std::uint32_t id : events.instances) EXPECT_EQ(id, tools::device_id(instances[1]));
}

}  // namespace
}  // namespace restride::test
