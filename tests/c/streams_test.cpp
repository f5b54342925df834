// The C interface on CUDA streams.
#include <cuda_runtime.h>
#include <gtest/gtest.h>
#include <restride.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <vector>

#include "support/allocation.hpp"

namespace restride::test {
namespace {

constexpr int side = 512;
constexpr int count = side * side;

/// It lies in `memory`, and its descriptions say that it is in `called`.
struct Matrix {
  Matrix(Memory memory, int called) : allocation(memory, count * sizeof(float)) {
    rows.data = allocation.data();
    rows.dtype = RESTRIDE_F32;
    rows.memory = called;
    rows.rank = 2;
    rows.extents[0] = rows.extents[1] = rows.strides[0] = side;
    rows.strides[1] = 1;
    columns = rows;
    std::swap(columns.strides[0], columns.strides[1]);
  }

  void set(float value) const {
    const std::vector<float> values(count, value);
    allocation.write(0, std::as_bytes(std::span(values)));
  }

  [[nodiscard]] bool holds(float value) const {
    std::vector<float> values(count);
    allocation.read(0, std::as_writable_bytes(std::span(values)));
    return std::count(values.begin(), values.end(), value) == count;
  }

  Allocation allocation;
  restride_array rows{};
  restride_array columns{};
};

class CStreams : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(restride_initialize(), RESTRIDE_OK);
    for (cudaStream_t* each : {&stream, &other})
      ASSERT_EQ(cudaStreamCreateWithFlags(each, cudaStreamNonBlocking), cudaSuccess);
    const Matrix first(Memory::device, RESTRIDE_DEVICE);
    const float zero = 0;
    ASSERT_EQ(restride_fill(&first.rows, &zero, RESTRIDE_F32, nullptr), RESTRIDE_OK);
  }

  static void begin(cudaStream_t on, cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal) {
    ASSERT_EQ(cudaStreamBeginCapture(on, mode), cudaSuccess);
  }

  static cudaGraphExec_t end(cudaStream_t on) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t ready = nullptr;
    EXPECT_EQ(cudaStreamEndCapture(on, &graph), cudaSuccess);
    EXPECT_EQ(cudaGraphInstantiateWithFlags(&ready, graph, 0), cudaSuccess);
    cudaGraphDestroy(graph);
    return ready;
  }

  void replay(cudaGraphExec_t graph) const {
    EXPECT_EQ(cudaGraphLaunch(graph, stream), cudaSuccess);
    EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
    cudaGraphExecDestroy(graph);
  }

  /// What is queued on the stream next starts 50 ms from now.
  void delay() const {
    const cudaHostFn_t sleep = [](void*) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    };
    ASSERT_EQ(cudaLaunchHostFunc(stream, sleep, nullptr), cudaSuccess);
  }

  cudaStream_t stream = nullptr;
  cudaStream_t other = nullptr;
};

TEST_F(CStreams, CopiesFromAndToPinnedMemoryAreCaptured) {
  const Matrix from(Memory::pinned, RESTRIDE_HOST);
  const Matrix device(Memory::device, RESTRIDE_DEVICE);
  const Matrix to(Memory::pinned, RESTRIDE_PINNED);
  const Matrix pageable(Memory::host, RESTRIDE_HOST);
  // The stream is new at first, and then has an instance of its own.
  for (const float value : {1.0F, 2.0F}) {
    begin(stream);
    EXPECT_EQ(restride_copy(&device.columns, &from.rows, stream), RESTRIDE_OK);
    EXPECT_EQ(restride_copy(&device.rows, &pageable.rows, stream), RESTRIDE_FAILURE);
    EXPECT_EQ(restride_add(&device.rows, &device.rows, &device.columns, stream),
              RESTRIDE_BAD_INPUT);
    EXPECT_EQ(restride_copy(&to.rows, &device.rows, stream), RESTRIDE_OK);
    const cudaGraphExec_t graph = end(stream);
    from.set(value);
    replay(graph);
    EXPECT_TRUE(to.holds(value));
    EXPECT_EQ(restride_copy(&device.rows, &from.rows, stream), RESTRIDE_OK);
  }
}

TEST_F(CStreams, TwoGraphsAreCapturedAtOnce) {
  const Matrix x(Memory::device, RESTRIDE_DEVICE);
  const float three = 3;
  // In another mode, the first capture would forbid making the second's graph ready.
  begin(stream, cudaStreamCaptureModeRelaxed);
  begin(other);
  EXPECT_EQ(restride_fill(&x.rows, &three, RESTRIDE_F32, stream), RESTRIDE_OK);
  EXPECT_EQ(restride_multiply(&x.rows, &x.rows, &x.rows, other), RESTRIDE_OK);
  EXPECT_EQ(restride_add(&x.rows, &x.rows, &x.rows, stream), RESTRIDE_OK);
  const cudaGraphExec_t second = end(other);
  replay(end(stream));
  EXPECT_TRUE(x.holds(6));
  replay(second);
  EXPECT_TRUE(x.holds(36));
}

TEST_F(CStreams, ABatchFindsPinnedMemoryAndWaitsForIt) {
  const Matrix pinned(Memory::pinned, RESTRIDE_HOST);
  const Matrix device(Memory::device, RESTRIDE_DEVICE);
  const Matrix pageable(Memory::host, RESTRIDE_HOST);
  restride_batch* batch = nullptr;
  ASSERT_EQ(restride_batch_create_for(&batch, &pinned.rows, 1), RESTRIDE_OK);
  EXPECT_EQ(restride_batch_copy(batch, &device.rows, &pinned.rows), RESTRIDE_OK);
  EXPECT_EQ(restride_batch_plan(batch, stream), RESTRIDE_OK) << restride_last_error();
  pinned.set(5);
  delay();
  EXPECT_EQ(restride_batch_run_on(batch, &pinned.rows, 1, stream), RESTRIDE_OK);
  EXPECT_EQ(cudaStreamQuery(stream), cudaSuccess);
  EXPECT_TRUE(device.holds(5));
  EXPECT_EQ(restride_batch_run_on(batch, &pageable.rows, 1, stream), RESTRIDE_BAD_INPUT);
  restride_batch_free(batch);
}

TEST_F(CStreams, TheCpuWaitsForEarlierWorkOnManagedMemory) {
  const Matrix managed(Memory::managed, RESTRIDE_MANAGED);
  const Matrix host(Memory::host, RESTRIDE_HOST);
  for (const cudaStream_t given : {stream, cudaStream_t{}}) {
    const float four = 4;
    managed.set(0);
    host.set(1);
    EXPECT_EQ(restride_copy(&managed.rows, &managed.rows, stream), RESTRIDE_OK);
    delay();
    EXPECT_EQ(restride_fill(&managed.rows, &four, RESTRIDE_F32, stream), RESTRIDE_OK);
    EXPECT_EQ(restride_add(&host.rows, &host.rows, &managed.rows, given), RESTRIDE_OK);
    EXPECT_TRUE(host.holds(5));
  }
}

TEST_F(CStreams, TheCurrentGpuStays) {
  int gpus = 0;
  ASSERT_EQ(cudaGetDeviceCount(&gpus), cudaSuccess);
  if (gpus < 2) GTEST_SKIP() << "it needs two GPUs";
  const Matrix x(Memory::device, RESTRIDE_DEVICE);
  const float one = 1;
  ASSERT_EQ(cudaSetDevice(1), cudaSuccess);
  restride_batch* batch = nullptr;
  ASSERT_EQ(restride_batch_create(&batch), RESTRIDE_OK);
  EXPECT_EQ(restride_batch_fill(batch, &x.rows, &one, RESTRIDE_F32), RESTRIDE_OK);
  EXPECT_EQ(restride_batch_run(batch, stream), RESTRIDE_OK);
  restride_batch_free(batch);
  EXPECT_EQ(restride_add(&x.rows, &x.rows, &x.rows, nullptr), RESTRIDE_OK);
  int current = 0;
  EXPECT_EQ(cudaGetDevice(&current), cudaSuccess);
  EXPECT_EQ(current, 1);
  EXPECT_TRUE(x.holds(2));
  cudaSetDevice(0);
}

}  // namespace
}  // namespace restride::test
