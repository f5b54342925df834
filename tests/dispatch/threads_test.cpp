// Calls from several host threads at once.
#include <pthread.h>

#include <algorithm>
#include <climits>
#include <deque>
#include <latch>
#include <thread>

#include "support/cases.hpp"
#include "support/fixture.hpp"
#include "support/lowered.hpp"
#include "support/one_by_one.hpp"

namespace restride::test {
namespace {

template <class Work>
void in_threads(int thread_count, const Work& work) {
  std::latch start(thread_count);
  std::vector<std::jthread> threads;
  threads.reserve(thread_count);
  for (int thread = 0; thread < thread_count; ++thread) {
    threads.emplace_back([&, thread] {
      start.arrive_and_wait();
      work(thread);
    });
  }
}

class Threads : public SpaceTest {};

TEST_P(Threads, RunOnSeparateInstances) {
  auto instances = space().split(4);
  if (instances.empty()) instances = space().split(2);
  if (instances.empty()) GTEST_SKIP() << "this Kokkos can't make two instances";
  in_threads(static_cast<int>(instances.size()), [&](int thread) {
    const Space& instance = *instances[thread];
    Random random(60 + thread);
    for (int i = 0; i < cases(30); ++i) {
      const Case spec = random_case(random, 50'000);
      // On a device, one call in three is an upload through the workspace that all threads share.
      const bool upload = i % 3 == 0 && !spec.addend;
      Trial trial(spec, instance.memory(), upload ? Memory::host : instance.memory());
      const Plan plan = instance.plan(trial.call(), {});
      for (int repeat = 0; repeat < 3; ++repeat) instance.run(trial.call(), {});
      instance.execute(random.pick(plan.candidates()), trial.call());
      instance.fence();
      ASSERT_TRUE(trial.holds_result());
    }
  });
}

TEST_P(Threads, ASecondOneMayUseTheDefaultInstance) {
  Trial trial({left(Dtype::f32, {700, 500}), right(Dtype::f32, {700, 500})}, space().memory());
  std::jthread([&] { space().run(trial.call(), {}); }).join();
  space().fence();
  EXPECT_TRUE(trial.holds_result());
}

TEST(SmallStacks, HoldACall) {
  Trial trial({left(Dtype::f16, {700, 500}), right(Dtype::u8, {700, 500}).scaled(0.5)},
              Memory::host);
  const auto call = [](void* argument) -> void* {
    const OneByOne space;
    const Call& operands = static_cast<Trial*>(argument)->call();
    detail::submit(detail::Executor(space), lowered(operands), {});
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_t thread{};
  pthread_attr_init(&attributes);
  // Some systems take nothing under 128 KiB.
  pthread_attr_setstacksize(&attributes, std::max<std::size_t>(PTHREAD_STACK_MIN, 64 << 10));
  ASSERT_EQ(pthread_create(&thread, &attributes, call, &trial), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  EXPECT_TRUE(trial.holds_result());
}

TEST_P(Threads, ShareAPlanOnFacesOfOneGrid) {
  auto instances = space().split(2);
  if (instances.empty()) GTEST_SKIP() << "this Kokkos can't make two instances";
  const Layout grid = right(Dtype::f64, {40, 64});
  const auto faces = [&](int from) {
    return Case{
        .dst = grid.slice(1, 0, 4), .src = grid.slice(1, from, from + 4), .src_with_dst = true};
  };
  const Plan plan = space().plan(Trial(faces(4), space().memory()).call(), {});
  in_threads(2, [&](int thread) {
    for (int from = 4; from < 64; from += 4) {
      Trial trial(faces(from), space().memory());
      instances[thread]->execute(plan, trial.call());
      instances[thread]->fence();
      ASSERT_TRUE(trial.holds_result());
    }
  });
}

TEST_P(Threads, MakeTheSamePlans) {
  Random random(70);
  std::deque<Trial> trials;
  std::vector<std::string> plans;
  for (int i = 0; i < 20; ++i) {
    const Trial& trial = trials.emplace_back(random_case(random, 20'000), space().memory());
    plans.push_back(to_string(space().plan(trial.call(), {})));
  }
  in_threads(4, [&](int thread) {
    for (std::size_t i = thread; i < 1000; ++i) {
      const std::size_t k = i % trials.size();
      ASSERT_EQ(to_string(space().plan(trials[k].call(), {})), plans[k]);
    }
  });
}

RESTRIDE_ON_EVERY_SPACE(Threads);

}  // namespace
}  // namespace restride::test
