// The C interface, in a program that doesn't start Kokkos. ctest gives each test its own process.
#include <gtest/gtest.h>
#include <restride.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <deque>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "runtime/growing_batch.hpp"
#include "support/cases.hpp"

namespace restride::test {
namespace {

restride_array for_c(const Array& array) {
  restride_array given{};
  given.data = array.data;
  given.dtype = static_cast<int>(array.dtype);
  given.memory = static_cast<int>(array.memory);
  given.rank = array.rank;
  std::ranges::copy(array.extents, given.extents);
  std::ranges::copy(array.strides, given.strides);
  given.stride_unit = array.stride_unit;
  given.element_size = array.dtype == Dtype::opaque ? array.element_size : 0;
  given.conjugate = array.conjugate ? 1 : 0;
  given.scaled = array.has_factor || array.factor != 1.0 ? 1 : 0;
  if (given.scaled != 0) {
    given.factor[0] = array.factor.real();
    given.factor[1] = array.factor.imag();
  }
  return given;
}

struct Functions {
  decltype(&restride_add) now;
  decltype(&restride_plan_add) plan;
  decltype(&restride_batch_add) list;
};

Functions functions_for(Verb verb) {
  if (verb == Verb::multiply)
    return {restride_multiply, restride_plan_multiply, restride_batch_multiply};
  if (verb == Verb::minimum)
    return {restride_minimum, restride_plan_minimum, restride_batch_minimum};
  if (verb == Verb::maximum)
    return {restride_maximum, restride_plan_maximum, restride_batch_maximum};
  return {restride_add, restride_plan_add, restride_batch_add};
}

struct Described {
  explicit Described(const Call& call)
      : dst(for_c(call.dst)),
        src(for_c(call.src)),
        addend(for_c(call.addend.value_or(call.src))),
        adds(call.addend),
        verb(functions_for(call.verb)) {}

  restride_array dst;
  restride_array src;
  restride_array addend;
  bool adds;
  Functions verb;
};

restride_array line(float* data, std::int64_t count) {
  return for_c(right(Dtype::f32, {count}).at(reinterpret_cast<std::byte*>(data), Memory::host));
}

testing::AssertionResult refused(int status, const std::string& words) {
  const std::string message = restride_last_error();
  if (status == RESTRIDE_BAD_INPUT && message.find(words) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << status << ": " << message;
}

/// A CUDA build also gets the thread's own stream, whose handle is 2.
void* some_stream(Random& random) {
#ifdef RESTRIDE_TEST_CUDA
  if (random.one_in(2)) return reinterpret_cast<void*>(2);
#endif
  static_cast<void>(random);
  return nullptr;
}

TEST(C, TakesAndPutsThroughAList) {
  std::array<float, 4> whole{1, 2, 3, 4};
  std::array<float, 2> part{};
  std::array<int, 2> indices{3, 0};
  const restride_array all = line(whole.data(), 4);
  const restride_array some = line(part.data(), 2);
  restride_array list = some;
  list.data = indices.data();
  list.dtype = RESTRIDE_I32;
  ASSERT_EQ(restride_take(&some, &all, 0, &list, nullptr), RESTRIDE_OK);
  indices = {1, 2};
  ASSERT_EQ(restride_put(&all, &some, 0, &list, nullptr), RESTRIDE_OK);
  for (const int bad : {0, 4, -1}) {
    indices = {0, bad};
    EXPECT_EQ(restride_put(&all, &some, 0, &list, nullptr), RESTRIDE_BAD_INPUT);
  }
  EXPECT_EQ(restride_take(&some, &all, 0, nullptr, nullptr), RESTRIDE_BAD_INPUT);
  EXPECT_EQ(whole, (std::array<float, 4>{1, 4, 1, 4}));
}

TEST(C, TheFirstCallStartsKokkos) {
  std::array<float, 4> numbers{1, 2, 0, 0};
  const restride_array src = line(numbers.data(), 2);
  const restride_array dst = line(&numbers[2], 2);
  EXPECT_EQ(restride_copy(&dst, &src, nullptr), RESTRIDE_OK);
  EXPECT_EQ(numbers[3], 2);
}

TEST(C, CallsAndPlansGiveWhatCppGives) {
  ASSERT_EQ(restride_initialize(), RESTRIDE_OK);
  Random random(160);
  for (int i = 0; i < cases(100); ++i) {
    const Case spec = i % 10 == 0 ? random_copy(random, Element(12), Element(12), 500)
                                  : random_wild_case(random, small_count(random));
    const Memory memory = random.one_in(4) ? Memory::host : default_memory();
    Trial trial(spec, memory, spec.addend || !random.one_in(4) ? memory : Memory::host);
    const auto [dst, src, addend, adds, verb] = Described(trial.call());
    void* const stream = some_stream(random);
    ASSERT_EQ(adds ? verb.now(&dst, &src, &addend, stream) : restride_copy(&dst, &src, stream),
              RESTRIDE_OK)
        << restride_last_error();
    restride_plan* plan = nullptr;
    // This waits for the stream too.
    ASSERT_EQ(adds ? verb.plan(&plan, &dst, &src, &addend) : restride_plan_copy(&plan, &dst, &src),
              RESTRIDE_OK);
    ASSERT_TRUE(trial.holds_result());
    EXPECT_EQ(restride_execute(plan, &dst, &src, adds ? &addend : nullptr, nullptr), RESTRIDE_OK);
    ASSERT_TRUE(trial.holds_result());
    restride_plan_free(plan);
  }
}

TEST(C, PermutesFollowNumPy) {
  ASSERT_EQ(restride_initialize(), RESTRIDE_OK);
  Trial trial(dense_permute(Dtype::f64, {5, 6, 7}, {2, 0, 1}), default_memory());
  const Described x(trial.call());
  const std::array axes{-1, 0, 1};
  EXPECT_EQ(restride_permute(&x.dst, &x.src, axes.data(), nullptr), RESTRIDE_OK);
  EXPECT_TRUE(trial.holds_result());
  restride_plan* plan = nullptr;
  ASSERT_EQ(restride_plan_permute(&plan, &x.dst, &x.src, axes.data()), RESTRIDE_OK);
  EXPECT_EQ(restride_execute(plan, &x.dst, &x.src, nullptr, nullptr), RESTRIDE_OK);
  EXPECT_TRUE(trial.holds_result());
  EXPECT_TRUE(refused(restride_execute(plan, &x.dst, &x.dst, nullptr, nullptr), "extents"));
  EXPECT_TRUE(refused(restride_execute(plan, &x.dst, &x.src, &x.src, nullptr), "b was given"));
  restride_plan_free(plan);
}

TEST(C, AFillConvertsANumberOrStoresBits) {
  std::array<float, 6> numbers{};
  const std::array parts{line(numbers.data(), 2), line(&numbers[2], 2), line(&numbers[4], 1)};
  std::int64_t value = -3;
  const float bits = 0.5F;
  EXPECT_EQ(restride_fill(parts.data(), &value, RESTRIDE_I64, nullptr), RESTRIDE_OK);
  EXPECT_EQ(restride_fill(&parts[1], &bits, RESTRIDE_OPAQUE, nullptr), RESTRIDE_OK);
  restride_batch* batch = nullptr;
  ASSERT_EQ(restride_batch_create(&batch), RESTRIDE_OK);
  EXPECT_EQ(restride_batch_fill(batch, &parts[2], &++value, RESTRIDE_I64), RESTRIDE_OK);
  value = 0;
  EXPECT_EQ(restride_batch_run(batch, nullptr), RESTRIDE_OK);
  restride_batch_free(batch);
  EXPECT_EQ(numbers, (std::array<float, 6>{-3, -3, 0.5, 0.5, -2, 0}));
}

TEST(C, AFactorOfZeroHidesItsInputAndOneOfOneWidensTheSum) {
  const auto scaled = [](double factor, restride_array array) {
    array.scaled = 1;
    array.factor[0] = factor;
    return array;
  };
  std::uint8_t byte = 200;
  restride_array narrow = line(nullptr, 1);
  narrow.data = &byte;
  narrow.dtype = RESTRIDE_U8;
  float number = NAN;
  const restride_array y = line(&number, 1);
  const std::array inputs{scaled(2, narrow), scaled(0, y), scaled(1, narrow)};
  EXPECT_EQ(restride_add(&y, inputs.data(), &inputs[1], nullptr), RESTRIDE_OK);
  EXPECT_EQ(std::exchange(number, 0), 400);
  EXPECT_EQ(restride_add(&y, &narrow, &inputs[2], nullptr), RESTRIDE_OK);
  EXPECT_EQ(std::exchange(number, 0), 400);
  EXPECT_EQ(restride_add(&y, &narrow, &narrow, nullptr), RESTRIDE_OK);
  EXPECT_EQ(number, 144);
}

TEST(C, OperandsMoveWithTheirParameters) {
  std::array<float, 3> u{1, 2, 3};
  std::array<float, 3> v{4, 5, 6};
  std::array both{line(u.data(), 3), line(v.data(), 3)};
  restride_batch* batch = nullptr;
  ASSERT_EQ(restride_batch_create_for(&batch, both.data(), 2), RESTRIDE_OK);
  const restride_array ghost = line(u.data(), 1);
  const restride_array edge = line(&v[2], 1);
  EXPECT_EQ(restride_batch_copy(batch, &ghost, &edge), RESTRIDE_OK);
  EXPECT_EQ(restride_batch_plan(batch, nullptr), RESTRIDE_OK);
  std::swap(both[0], both[1]);
  EXPECT_EQ(restride_batch_run_on(batch, both.data(), 2, nullptr), RESTRIDE_OK);
  EXPECT_TRUE(refused(restride_batch_run(batch, nullptr), "2 parameters"));
  EXPECT_TRUE(refused(restride_batch_run_on(batch, nullptr, 2, nullptr), "is NULL"));
  EXPECT_TRUE(refused(restride_batch_run_on(batch, both.data(), -1, nullptr), "count is -1"));
  both[1] = edge;
  EXPECT_TRUE(refused(restride_batch_run_on(batch, both.data(), 2, nullptr), "extents"));
  EXPECT_EQ(u, (std::array<float, 3>{1, 2, 3}));
  EXPECT_EQ(v, (std::array<float, 3>{3, 5, 6}));
  EXPECT_EQ(restride_batch_free(batch), RESTRIDE_OK);
  EXPECT_TRUE(refused(restride_batch_run(batch, nullptr), "freed"));
  EXPECT_TRUE(refused(restride_batch_free(batch), "freed"));
}

TEST(C, AChildRunsABatchThatAThreadOfItsParentWasRunning) {
  std::vector<float> numbers(1 << 16);
  const restride_array all = line(numbers.data(), std::ssize(numbers) - 1);
  const restride_array last = line(&numbers.back(), 1);
  const float one = 1;
  restride_batch* batch = nullptr;
  ASSERT_EQ(restride_batch_create(&batch), RESTRIDE_OK);
  ASSERT_EQ(restride_batch_fill(batch, &all, &one, RESTRIDE_F32), RESTRIDE_OK);
  ASSERT_EQ(restride_initialize(), RESTRIDE_OK);
  std::atomic<bool> done = false;
  std::thread runner([&] {
    while (!done) restride_batch_run(batch, nullptr);
  });
  for (int i = 0; i < 10; ++i) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(20);
      restride_batch_fill(batch, &last, &one, RESTRIDE_F32);
      restride_batch_run(batch, nullptr);
      _exit(restride_batch_free(batch) == RESTRIDE_OK && numbers.back() == 1 ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  done = true;
  runner.join();
  restride_batch_free(batch);
}

#ifdef _OPENMP
TEST(C, CallsWorkInAParallelRegionBeforeAndAfterTheStart) {
  constexpr int count = 1 << 18;
  std::vector<float> numbers(std::size_t{2} * count);
  for (const float value : {1.0F, 2.0F}) {
#pragma omp parallel for num_threads(2)
    for (int first = 0; first <= count; first += count) {
      const restride_array half = line(&numbers[first], count);
      EXPECT_EQ(restride_fill(&half, &value, RESTRIDE_F32, nullptr), RESTRIDE_OK);
    }
    EXPECT_EQ(std::ranges::count(numbers, value), 2 * count);
    EXPECT_EQ(restride_initialize(), RESTRIDE_OK);
  }
}
#endif

TEST(C, AGrowingBatchTakesEntriesBack) {
  std::array<float, 3> numbers{1, 0, 0};
  const auto at = [&](int k) {
    return right(Dtype::f32, {1}).at(reinterpret_cast<std::byte*>(&numbers[k]), Memory::host);
  };
  runtime::GrowingBatch batch;
  batch.append({Verb::copy, 2, {at(1), at(0)}});
  batch.append({Verb::copy, 2, {at(2), at(0)}});
  ASSERT_EQ(restride_initialize(), RESTRIDE_OK);
  batch.plan({});
  batch.truncate(1);
  batch.run({});
  EXPECT_EQ(numbers, (std::array<float, 3>{1, 1, 0}));
}

TEST(C, ABatchIsPlannedAgainAfterItHasGrown) {
  ASSERT_EQ(restride_initialize(), RESTRIDE_OK);
  Random random(161);
  restride_batch* batch = nullptr;
  ASSERT_EQ(restride_batch_create(&batch), RESTRIDE_OK);
  std::deque<Trial> trials;
  for (int i = 0; i < 8; ++i) {
    const auto [dst, src, addend, adds, verb] =
        Described(trials.emplace_back(random_case(random, 2000), default_memory()).call());
    EXPECT_EQ(adds ? verb.list(batch, &dst, &src, &addend) : restride_batch_copy(batch, &dst, &src),
              RESTRIDE_OK);
    if (i % 2 == 0) {
      EXPECT_EQ(restride_batch_plan(batch, some_stream(random)), RESTRIDE_OK);
      EXPECT_TRUE(trials.back().is_untouched());
    }
    EXPECT_EQ(restride_batch_run(batch, nullptr), RESTRIDE_OK) << restride_last_error();
    for (Trial& trial : trials) EXPECT_TRUE(trial.holds_result());
  }
  restride_batch_free(batch);
}

TEST(C, MistakesGiveAStatusAndTheCallingThreadsText) {
  std::array<float, 8> numbers{1, 2, 3, 4, 5, 6, 7, 8};
  const auto before = numbers;
  const restride_array dst = line(numbers.data(), 4);
  const auto copy_from = [&](const auto& spoil) {
    restride_array src = line(&numbers[4], 4);
    spoil(src);
    return restride_copy(&dst, &src, nullptr);
  };
  EXPECT_TRUE(refused(copy_from([](auto& x) { x.extents[0] = 3; }), "extents differ"));
  EXPECT_TRUE(refused(copy_from([](auto& x) { x.rank = 1000; }), "rank 1000"));
  EXPECT_TRUE(refused(copy_from([](auto& x) { x.dtype = 77; }), "dtype 77"));
  EXPECT_TRUE(refused(copy_from([](auto& x) { x.dtype = RESTRIDE_OPAQUE; }), "element_size 0"));
  EXPECT_TRUE(refused(copy_from([](auto& x) { x.memory = -1; }), "memory -1"));
  EXPECT_TRUE(refused(copy_from([](auto& x) { x.factor[0] = 2; }), "scaled"));
  EXPECT_TRUE(refused(copy_from([&](auto& x) { x.data = &numbers[1]; }), "overlap"));
  EXPECT_TRUE(refused(restride_fill(&dst, nullptr, RESTRIDE_F32, nullptr), "value is NULL"));
  EXPECT_TRUE(refused(restride_fill(&dst, &before, 77, nullptr), "dtype 77"));
  EXPECT_TRUE(refused(restride_permute(&dst, &dst, nullptr, nullptr), "axes is NULL"));
  EXPECT_TRUE(refused(restride_execute(nullptr, &dst, &dst, nullptr, nullptr), "plan is NULL"));
  EXPECT_TRUE(refused(restride_batch_run(nullptr, nullptr), "batch is NULL"));
  auto* plan = reinterpret_cast<restride_plan*>(numbers.data());
  EXPECT_TRUE(refused(restride_plan_copy(&plan, &dst, nullptr), "src is NULL"));
  EXPECT_EQ(plan, nullptr);
  restride_plan_free(nullptr);
  restride_batch_free(nullptr);
  std::thread([] { EXPECT_STREQ(restride_last_error(), ""); }).join();
  EXPECT_EQ(numbers, before);
}

TEST(C, ACallAfterTheEndFails) {
  float number = 0;
  const restride_array one = line(&number, 1);
  ASSERT_EQ(restride_initialize(), RESTRIDE_OK);
  EXPECT_EQ(restride_finalize(), RESTRIDE_OK);
  EXPECT_EQ(restride_copy(&one, &one, nullptr), RESTRIDE_FAILURE);
  EXPECT_STREQ(restride_last_error(), "restride: called after Kokkos has ended");
}

}  // namespace
}  // namespace restride::test
