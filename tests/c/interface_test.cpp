// The C interface, in a program that doesn't start Kokkos. ctest gives each test its own process.
#include <gtest/gtest.h>
#include <restride.h>

#include <algorithm>
#include <array>
#include <deque>
#include <string>
#include <thread>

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
  given.scaled = 1;
  given.factor[0] = array.factor.real();
  given.factor[1] = array.factor.imag();
  return given;
}

struct Described {
  explicit Described(const Call& call)
      : dst(for_c(call.dst)),
        src(for_c(call.src)),
        addend(for_c(call.addend.value_or(call.src))),
        adds(call.addend) {}

  restride_array dst;
  restride_array src;
  restride_array addend;
  bool adds;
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
    const auto [dst, src, addend, adds] = Described(trial.call());
    void* const stream = some_stream(random);
    ASSERT_EQ(adds ? restride_add(&dst, &src, &addend, stream) : restride_copy(&dst, &src, stream),
              RESTRIDE_OK)
        << restride_last_error();
    restride_plan* plan = nullptr;
    // This waits for the stream too.
    ASSERT_EQ(adds ? restride_plan_add(&plan, &dst, &src, &addend)
                   : restride_plan_copy(&plan, &dst, &src),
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
  restride_plan_free(plan);
}

TEST(C, ABatchIsPlannedAgainAfterItHasGrown) {
  ASSERT_EQ(restride_initialize(), RESTRIDE_OK);
  Random random(161);
  restride_batch* batch = nullptr;
  ASSERT_EQ(restride_batch_create(&batch), RESTRIDE_OK);
  std::deque<Trial> trials;
  for (int i = 0; i < 8; ++i) {
    const auto [dst, src, addend, adds] =
        Described(trials.emplace_back(random_case(random, 2000), default_memory()).call());
    EXPECT_EQ(adds ? restride_batch_add(batch, &dst, &src, &addend)
                   : restride_batch_copy(batch, &dst, &src),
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
  EXPECT_TRUE(refused(copy_from([](auto& x) { x.scaled = 0; }), "scaled"));
  EXPECT_TRUE(refused(copy_from([&](auto& x) { x.data = &numbers[1]; }), "overlap"));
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
