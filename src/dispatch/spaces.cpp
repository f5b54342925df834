// Compiles the Executor's table for each execution space that Kokkos has enabled.
#include "dispatch/spaces.hpp"

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <cstring>

#include <restride/detail/call.hpp>
#include <restride/detail/executor.hpp>
#include <restride/detail/spaces.hpp>

#include "core/text.hpp"
#include "dispatch/placement.hpp"
#include "gpu/device/device.hpp"
#include "gpu/planner/kernels.hpp"

namespace restride::detail {
namespace {

template <class Space>
constexpr bool is_device = has_device&& std::is_same_v<Space, DeviceExec>;

template <class Space>
const Space& instance(const void* space) {
  return *static_cast<const Space*>(space);
}

/// The pool of `Kokkos::Threads` serves only the thread that started it.
template <class Space>
bool serves_this_thread() {
#ifdef KOKKOS_ENABLE_THREADS
#if KOKKOS_VERSION >= 40200
  using Pool = Kokkos::Impl::ThreadsInternal;
#else
  using Pool = Kokkos::Impl::ThreadsExec;
#endif
  if (std::is_same_v<Space, Kokkos::Threads>) return Pool::is_process();
#endif
  return true;
}

template <class Space>
const GpuModel& gpu(const void* space) {
  return is_device<Space> ? model_of(Executor(instance<Space>(space))) : reference_gpu();
}

template <class Space>
constexpr const GpuKernels* kernels() {
  if constexpr (is_device<Space>) return &gpu_kernels;
  return nullptr;
}

template <class Space>
int concurrency(const void* space) {
  if (!serves_this_thread<Space>()) return 1;
  // OpenMP's was a static function before Kokkos 5, and described the whole pool by default.
  if constexpr (requires(const Space& exec) { Space::concurrency(exec); }) {
    return Space::concurrency(instance<Space>(space));
  } else {
    return static_cast<int>(instance<Space>(space).concurrency());
  }
}

template <class Space>
void fence(const void* space) {
  if (serves_this_thread<Space>()) instance<Space>(space).fence();
}

struct Blocks {
  BlockFunction function;
  const void* context;

  void operator()(std::int64_t block) const { function(context, block); }
};

template <class Space>
void for_blocks([[maybe_unused]] const void* space, [[maybe_unused]] const char* label,
                std::int64_t count, BlockFunction function, const void* context) {
  // As Kokkos does with a small `deep_copy`, a single block leaves the other threads asleep. A
  // profiler is still shown its kernel.
  if (!serves_this_thread<Space>() || (count == 1 && !Kokkos::Tools::profileLibraryLoaded())) {
    for (std::int64_t block = 0; block < count; ++block) function(context, block);
  } else if constexpr (!is_device<Space>) {
    using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>;
    Kokkos::parallel_for(label, Policy(instance<Space>(space), 0, count),
                         Blocks{function, context});
  }
}

template <class Space>
bool copy_run([[maybe_unused]] const void* space, void* to, const void* from, std::size_t bytes) {
  if (Kokkos::Tools::profileLibraryLoaded()) return false;
  if constexpr (is_device<Space>)
    return queue_copy_run(Executor(instance<Space>(space)), to, from, bytes);
  from != nullptr ? std::memcpy(to, from, bytes) : std::memset(to, 0, bytes);
  return true;
}

}  // namespace

template <class Space>
const SpaceTable& space_table() {
  static constexpr SpaceTable table{kernels<Space>(), gpu<Space>,        concurrency<Space>,
                                    fence<Space>,     for_blocks<Space>, copy_run<Space>};
  return table;
}

#ifdef KOKKOS_ENABLE_SERIAL
template const SpaceTable& space_table<Kokkos::Serial>();
#endif
#ifdef KOKKOS_ENABLE_OPENMP
template const SpaceTable& space_table<Kokkos::OpenMP>();
#endif
#ifdef KOKKOS_ENABLE_THREADS
template const SpaceTable& space_table<Kokkos::Threads>();
#endif
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
template const SpaceTable& space_table<DeviceExec>();
#endif

bool build_has_device() { return has_device; }

void on_default_instance(bool device, const std::function<void(const Executor&)>& use) {
  const auto on = [&](const auto& space) {
    const Executor exec(space);
    use(exec);
    exec.fence();
  };
  if (device) return on(DeviceExec());
  on(HostExec());
}

namespace {

template <class Submit>
void block_on(bool device, const Submit& submit) {
  if (!Kokkos::is_initialized())
    fail("a call must come after Kokkos::initialize, and before Kokkos::finalize");
  if (!serves_this_thread<HostExec>()) {
    fail(
        "only the thread that initialized Kokkos::Threads may fence it, as a blocking call does; "
        "pass an execution space");
  }
  const KeepsDevice keeps;
  Kokkos::fence();
  if (device) {
    submit(Executor(DeviceExec()));
    // CUDA waits for a whole device 1 us sooner than for one stream.
    Kokkos::fence();
  } else {
    const HostExec host;
    submit(Executor(host));
    host.fence();
  }
}

}  // namespace

void submit_blocking(const Call& call, const Options& options) {
  block_on(belongs_on_device(Memories(call.operands()), can_cross(call), false),
           [&](const Executor& exec) { submit(exec, call, options); });
}

void submit_blocking(const Call& call, const Lists& lists, const Options& options) {
  block_on(belongs_on_device(memories_of(call, lists), false, false),
           [&](const Executor& exec) { submit(exec, call, lists, options, true); });
}

}  // namespace restride::detail
