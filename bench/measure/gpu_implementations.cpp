#include <native/native.hpp>
#include <native/vendor.hpp>

#include "kokkos/runtime.hpp"
#include "measure/gpu.hpp"
#include "measure/implementations.hpp"

namespace restride::bench {
namespace {

namespace native = restride_native;

bool on_gpu(const Job& job, Place place) {
  return place == Place::device && is_ordinary(job) && is_subviews(job.work) &&
         native_serves(job.work.operands());
}

/// The arguments of the native calls, worked out before the timing starts.
struct Arguments {
  explicit Arguments(const Operands& operands)
      : dst(operands.dst.data),
        src(operands.src.data),
        addend(operands.addend ? operands.addend->data : nullptr),
        dtype(operands.dst.dtype),
        size(operands.dst.element_size),
        count(element_count(operands.dst)),
        nest(nest_of(operands)) {}

  [[nodiscard]] native::Type type() const { return native_type(dtype); }

  cudaStream_t stream = static_cast<cudaStream_t>(device_stream());
  void* dst;
  const void* src;
  const void* addend;
  Dtype dtype;
  std::size_t size;
  std::int64_t count;
  Nest nest;
};

Task grid_stride_task(const Arguments& x, LaunchShape grid) {
  if (x.addend == nullptr) {
    return [=] { native::grid_stride_copy(x.stream, x.dst, x.src, x.size, x.count, grid); };
  }
  return
      [=] { native::grid_stride_add(x.stream, x.type(), x.dst, x.src, x.addend, x.count, grid); };
}

Contender native_call(const Job& job, const Trial& trial) {
  const Arguments x(trial.operands());
  const bool flat = is_flat(trial.operands());
  if (job.grid && flat) return {grid_stride_task(x, *job.grid)};
  if (x.addend == nullptr)
    return {[=] { native::tuned_copy(x.stream, x.dst, x.src, x.size, x.nest); }};
  if (flat)
    return {[=] { native::tuned_add(x.stream, x.type(), x.dst, x.src, x.addend, x.count); }};
  return {[=] { native::plain_add(x.stream, x.type(), x.dst, x.src, x.addend, x.nest); }};
}

bool cub_applies(const Job& job, Place place) {
  return on_gpu(job, place) && job.work.operation == Operation::add &&
         is_flat(job.work.operands()) && native::has_cub_transform();
}

Contender cub_call(const Job& /*job*/, const Trial& trial) {
  const Arguments x(trial.operands());
  return {[=] { native::cub_add(x.stream, x.type(), x.dst, x.src, x.addend, x.count); }};
}

bool cublas_applies(const Job& job, Place place) {
  if (!on_gpu(job, place) || !has_native_type(job.work.dst().dtype)) return false;
  return native::geam_serves(native_type(job.work.dst().dtype), nest_of(job.work.operands()),
                             job.work.operation == Operation::add);
}

Contender cublas_call(const Job& /*job*/, const Trial& trial) {
  const Arguments x(trial.operands());
  return {[=] { native::geam(x.stream, x.type(), x.dst, x.src, x.addend, x.nest); }};
}

}  // namespace

std::vector<Implementation> gpu_implementations() {
  return {{"native", on_gpu, native_call},
          {"cub", cub_applies, cub_call},
          {"cublas", cublas_applies, cublas_call}};
}

std::function<Task(const Boxes&, std::byte*)> native_box_copier() {
  return [](const Boxes& boxes, std::byte* base) {
    return native::chunk_table(static_cast<cudaStream_t>(device_stream()), base,
                               size_of(boxes.dst_type), boxes.list);
  };
}

}  // namespace restride::bench
