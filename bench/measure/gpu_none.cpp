#include "errors.hpp"
#include "measure/gpu.hpp"
#include "measure/implementations.hpp"

namespace restride::bench {
namespace {

constexpr const char* no_gpu =
    "this build has no GPU back end; rebuild with a CUDA, HIP or SYCL Kokkos on CMAKE_PREFIX_PATH, "
    "or use "
    "--space host";

}  // namespace

bool built_for_gpu() { return false; }

int gpu_count() { return 0; }

std::optional<int> choose_gpu(std::optional<int> wanted, int /*local_rank*/) {
  if (wanted) throw UsageError(no_gpu);
  return {};
}

PeerAllocator peer_allocator() { return {}; }

std::unique_ptr<Space> make_gpu_space(int /*sharers*/) { throw UsageError(no_gpu); }

std::vector<Implementation> gpu_implementations() { return {}; }

std::function<Task(const Boxes&, std::byte*)> native_box_copier() { return {}; }

}  // namespace restride::bench
