#include "runtime/runtime.hpp"

#include "gpu/common/model.hpp"

namespace restride::runtime {

/// An execution space for where Kokkos can't run. It shares nothing, and so needs no lock.
struct ThisThread {
  using execution_space = ThisThread;
};

}  // namespace restride::runtime

template <>
const restride::detail::SpaceTable& restride::detail::space_table<restride::runtime::ThisThread>() {
  static constexpr SpaceTable table{
      .kernels = nullptr,
      .gpu = [](const void* /*space*/) -> const GpuModel& { return reference_gpu(); },
      .concurrency = [](const void* /*space*/) { return 1; },
      .fence = [](const void* /*space*/) {},
      .for_blocks =
          [](const void* /*space*/, const char* /*label*/, std::int64_t count,
             BlockFunction function, const void* context) {
            for (std::int64_t block = 0; block < count; ++block) function(context, block);
          }};
  return table;
}

namespace restride::runtime {

void run(const Job& job, const std::optional<Stream>& stream) {
  if (stream) {
    const detail::Memories memories = job.memories();
    const bool can_cross = !job.listed && job.operands.size() < detail::max_operands;
    if (belongs_on_device(memories, can_cross, true)) return run_on_gpu(job, *stream);
    if ((memories.has(Memory::pinned) || memories.has(Memory::managed)) && !kokkos_is_lost())
      run_on_gpu({.work = [](const detail::Executor& /*exec*/) {}, .listed = memories}, *stream);
  }
  if (run_on_host_threads(job)) return;
  const ThisThread space;
  job.work(detail::Executor(space));
}

}  // namespace restride::runtime
