// The library beside the native CUDA references: both must give the plain loop's bytes.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <native/native.hpp>

#include "operands.hpp"
#include "support/cases.hpp"
#include "support/trial.hpp"

namespace restride::test {
namespace {

namespace native = restride_native;
using bench::native_type;

native::Nest nest_of(const Call& call) {
  Order order = identity(call.dst.rank);
  std::ranges::sort(order, {}, [&](int axis) { return call.dst.strides[axis]; });
  native::Nest nest;
  for (const int axis : order) {
    nest.extent[nest.rank] = call.dst.extents[axis];
    nest.dst[nest.rank] = call.dst.strides[axis];
    nest.src[nest.rank] = call.src.strides[axis];
    nest.addend[nest.rank++] = call.addend ? call.addend->strides[axis] : 0;
  }
  return nest;
}

class Native : public testing::Test {
 protected:
  void check_library(Trial& trial) {
    space_->run(trial.call(), {});
    EXPECT_TRUE(finished(trial)) << "restride";
  }

  static testing::AssertionResult finished(Trial& trial) {
    native::check(cudaDeviceSynchronize(), "a kernel");
    return trial.holds_result();
  }

 private:
  std::unique_ptr<Space> space_ = make_space("Cuda");
};

TEST_F(Native, AgreesOnAnyStrides) {
  Random random(111);
  for (int i = 0; i < cases(200) && !HasFailure(); ++i) {
    Trial trial(random_case(random, i % 20 == 0 ? 500'000 : small_count(random)), Memory::device);
    check_library(trial);
    const auto& [dst, src, addend, axes, verb] = trial.call();
    const native::Nest nest = nest_of(trial.call());
    if (addend) {
      native::plain_add(nullptr, native_type(dst.dtype), dst.data, src.data, addend->data, nest);
    } else if (dst.dtype != src.dtype) {
      native::plain_convert(nullptr, native_type(dst.dtype), dst.data, native_type(src.dtype),
                            src.data, nest);
    } else {
      native::tuned_copy(nullptr, dst.data, src.data, dst.element_size, nest);
      EXPECT_TRUE(finished(trial)) << "tuned_copy";
      native::plain_copy(nullptr, dst.data, src.data, dst.element_size, nest);
    }
    EXPECT_TRUE(finished(trial)) << "the plain kernel";
  }
}

TEST_F(Native, AgreesOnDenseAdds) {
  Random random(112);
  for (int i = 0; i < cases(80) && !HasFailure(); ++i) {
    const std::int64_t count = small_count(random);
    const Layout run = right(add_types[i % 8], {count}).shifted(i % 3 == 0 ? 1 : 0);
    Trial trial({run, run, run}, Memory::device);
    check_library(trial);
    const auto& [c, a, b, axes, verb] = trial.call();
    native::tuned_add(nullptr, native_type(c.dtype), c.data, a.data, b->data, count);
    EXPECT_TRUE(finished(trial)) << "tuned_add";
    native::grid_stride_add(nullptr, native_type(c.dtype), c.data, a.data, b->data, count,
                            {random.pick({0, 1, 521}), random.pick({32, 256, 1024})});
    EXPECT_TRUE(finished(trial)) << "grid_stride_add";
  }
}

}  // namespace
}  // namespace restride::test
