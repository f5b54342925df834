// CUDA only: a call with an instance returns while that instance's stream is held up, and its work
// waits its turn there.
#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>

#include <chrono>
#include <functional>
#include <future>
#include <optional>

#include <restride/restride.hpp>

#include "support/trial.hpp"

namespace restride::test {
namespace {

/// Holds up a stream until it is opened, or until patience runs out.
class Gate {
 public:
  explicit Gate(cudaStream_t stream) : stream_(stream) {
    EXPECT_EQ(cudaLaunchHostFunc(stream, hold, this), cudaSuccess);
  }

  /// False if the gate had given up already, because something waited for the stream.
  bool open() {
    opened_.set_value();
    EXPECT_EQ(cudaStreamSynchronize(stream_), cudaSuccess);
    return in_time_;
  }

 private:
  static void hold(void* self) {
    auto& gate = *static_cast<Gate*>(self);
    gate.in_time_ = gate.opening_.wait_for(std::chrono::seconds(2)) == std::future_status::ready;
  }

  cudaStream_t stream_;
  std::promise<void> opened_;
  std::future<void> opening_ = opened_.get_future();
  bool in_time_ = false;
};

void check_queued(const Kokkos::Cuda& exec, Memory dst_memory, Memory src_memory) {
  const Extents extents{700, 500};
  Trial trial({left(Dtype::f32, extents), right(Dtype::f32, extents)}, dst_memory, src_memory);
  const auto queue = [&] { restride::copy(exec, trial.call().dst, trial.call().src); };
  // A kernel's first launch loads it, which waits for the whole device.
  queue();
  exec.fence();
  EXPECT_TRUE(trial.holds_result());

  Gate gate(exec.cuda_stream());
  queue();
  EXPECT_TRUE(trial.is_untouched());
  EXPECT_TRUE(gate.open()) << to_string(src_memory) << " to " << to_string(dst_memory);
  EXPECT_TRUE(trial.holds_result());
}

TEST(Streams, ACallOnlyQueuesItsWork) {
  if (quick()) GTEST_SKIP() << "a checker waits for each kernel";
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  {
    const Kokkos::Cuda exec(stream);
    check_queued(exec, Memory::device, Memory::device);
    check_queued(exec, Memory::device, Memory::pinned);
    check_queued(exec, Memory::pinned, Memory::device);
  }
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

Kokkos::Cuda own_stream() {
  return Kokkos::Experimental::partition_space(Kokkos::Cuda(), std::vector{1})[0];
}

// The driver has taken a pageable source on return, and a registered one is waited for.
TEST(Streams, TheSourceOfAnUploadMayBeReusedAtOnce) {
  const Kokkos::Cuda exec = own_stream();
  for (const bool registered : {false, true}) {
    for (const std::size_t count : {500, 20'000, 400'000}) {
      std::vector<double> numbers(count, 1);
      const Kokkos::View<double*, Kokkos::HostSpace> host(numbers.data(), count);
      const Kokkos::View<double*> device("device", count);
      const Kokkos::View<double*> busy("busy", 1 << 26);
      if (registered) ASSERT_EQ(cudaHostRegister(host.data(), 8 * count, 0), cudaSuccess);
      restride::fill(exec, busy, 1);
      restride::copy(exec, device, host);
      std::ranges::fill(numbers, 2);
      restride::fill(exec, busy, 1);
      restride::copy(exec, host, device);
      EXPECT_EQ(std::ranges::count(numbers, 1), count);
      exec.fence();
      if (registered) cudaHostUnregister(host.data());
    }
  }
}

template <class Queue>
void run_as_graph(
    const Kokkos::Cuda& exec, const Queue& queue,
    const std::function<void()>& before_launch = [] {}) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(exec.cuda_stream(), cudaStreamCaptureModeGlobal), cudaSuccess);
  queue();
  ASSERT_EQ(cudaStreamEndCapture(exec.cuda_stream(), &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiate(&ready, graph), cudaSuccess);
  before_launch();
  ASSERT_EQ(cudaGraphLaunch(ready, exec.cuda_stream()), cudaSuccess);
  exec.fence();
  cudaGraphExecDestroy(ready);
  cudaGraphDestroy(graph);
}

// ctest gives each test a process of its own, so no other kernel has run before the warm-up.
TEST(Streams, AfterAnyOneCallEveryFamilyCanBeCaptured) {
  const Kokkos::Cuda exec = own_stream();
  const Trial tiny({right(Dtype::f32, {4}), right(Dtype::f32, {4})}, Memory::device);
  restride::copy(exec, tiny.call().dst, tiny.call().src);
  const Layout odd = right(Dtype::f32, {701, 501});
  const Layout even = right(Dtype::f32, {768, 512});
  for (const Case& spec :
       {Case{odd, left(Dtype::f32, odd.extents)}, Case{even, left(Dtype::f32, even.extents)},
        Case{even.slice(0, 0, 701).slice(1, 0, 501), odd},
        Case{right(Dtype::f32, {9, 9}), left(Dtype::f32, {9, 9})}}) {
    Trial trial(spec, Memory::device);
    run_as_graph(exec, [&] { restride::copy(exec, trial.call().dst, trial.call().src); });
    EXPECT_TRUE(trial.holds_result());
  }
}

TEST(Streams, ACopyFromOrToPinnedMemoryCanBeCaptured) {
  const Kokkos::Cuda exec = own_stream();
  const Layout rows = right(Dtype::f64, {1024, 1024});
  const Layout columns = left(Dtype::f64, rows.extents);
  const Trial tiny({right(Dtype::f32, {4}), right(Dtype::f32, {4})}, Memory::device,
                   Memory::pinned);
  restride::copy(exec, tiny.call().dst, tiny.call().src);
  for (const bool up : {true, false}) {
    for (const Case& spec :
         {Case{columns, rows}, Case{rows, rows}, Case{rows.slice(1, 0, 2), rows.slice(1, 2, 4)},
          Case{right(Dtype::f64, {200'000, 4}).slice(1, 0, 2), left(Dtype::f32, {200'000, 2})}}) {
      Trial trial(spec, up ? Memory::device : Memory::pinned, up ? Memory::pinned : Memory::device);
      const auto queue = [&] { restride::copy(exec, trial.call().dst, trial.call().src); };
      run_as_graph(exec, queue);
      EXPECT_TRUE(trial.holds_result());
      queue();
      exec.fence();
      EXPECT_TRUE(trial.holds_result());
    }
  }
}

TEST(Streams, ABatchCanBeCapturedOnceItIsPlannedAndTheGraphOutlivesThePlan) {
  const Kokkos::Cuda exec = own_stream();
  const Layout odd = right(Dtype::f32, {701, 501});
  Trial turned({odd, left(Dtype::f32, odd.extents)}, Memory::device);
  Trial sum({odd, odd, odd}, Memory::device);
  Batch batch;
  batch.copy(turned.call().dst, turned.call().src);
  batch.add(sum.call().dst, sum.call().src, *sum.call().addend);
  std::optional plan = plan_batch(exec, batch);
  const std::size_t bytes = plan->device_bytes();
  Kokkos::View<char*> successor;
  run_as_graph(
      exec, [&] { execute(exec, *plan); },
      [&] {
        plan.reset();
        successor = Kokkos::View<char*>("successor", bytes);
        Kokkos::fence();
      });
  EXPECT_TRUE(turned.holds_result());
  EXPECT_TRUE(sum.holds_result());
}

}  // namespace
}  // namespace restride::test
