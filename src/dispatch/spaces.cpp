// Compiles the Executor's table for each execution space that Kokkos has enabled.
#include <Kokkos_Core.hpp>

#include <cstdint>

#include <restride/detail/call.hpp>
#include <restride/detail/executor.hpp>
#include <restride/detail/spaces.hpp>

#include "dispatch/run.hpp"

namespace restride::detail {
namespace {

template <class Space>
constexpr bool is_device = has_device&& std::is_same_v<Space, DeviceExec>;

template <class Space>
const Space& instance(const void* space) {
  return *static_cast<const Space*>(space);
}

struct Blocks {
  BlockFunction function;
  const void* context;

  void operator()(std::int64_t block) const { function(context, block); }
};

template <class Space>
void for_blocks([[maybe_unused]] const void* space, [[maybe_unused]] const char* label,
                [[maybe_unused]] std::int64_t count, [[maybe_unused]] BlockFunction function,
                [[maybe_unused]] const void* context) {
  if constexpr (!is_device<Space>) {
    using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>;
    Kokkos::parallel_for(label, Policy(instance<Space>(space), 0, count),
                         Blocks{function, context});
  }
}

}  // namespace

template <class Space>
const SpaceTable& space_table() {
  static constexpr SpaceTable table{
      is_device<Space>,
      [](const void* space) { return static_cast<int>(instance<Space>(space).concurrency()); },
      [](const void* space) { instance<Space>(space).fence(); }, for_blocks<Space>};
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

void run_blocking(const Call& call, const Options& options) {
  const auto run_on = [&](const auto& space) {
    Kokkos::fence();
    run(Executor(space), call, options);
    space.fence();
  };
  if (wants_device(call)) return run_on(DeviceExec());
  run_on(HostExec());
}

}  // namespace restride::detail
