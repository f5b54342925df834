#include "gpu/device/memory.hpp"

#include <sys/mman.h>
#include <Kokkos_Core.hpp>

#include <cstring>
#include <mutex>
#include <new>
#include <stdexcept>
#include <string>
#include <vector>

#include <restride/detail/spaces.hpp>

#include "gpu/device/device.hpp"

namespace restride::detail {
namespace {

template <class MemorySpace>
using Bytes = Kokkos::View<char*, MemorySpace>;

template <class MemorySpace>
std::shared_ptr<std::byte> shared(const Bytes<MemorySpace>& bytes) {
  return {reinterpret_cast<std::byte*>(bytes.data()),
          [view = new Bytes<MemorySpace>(bytes)](std::byte* /*data*/) {
            if (!Kokkos::is_initialized()) return;
            const KeepsDevice keeps;
            try {
              Kokkos::fence();
            } catch (const std::exception&) {
              return;
            }
            delete view;
          }};
}

/// In huge pages where Linux has them. An MPI that copies between processes pins each page first.
std::shared_ptr<std::byte> allocate_on_host(std::size_t bytes) {
  constexpr std::size_t huge_page = 2 << 20;
  const std::align_val_t alignment{bytes >= huge_page ? huge_page : 64};
  void* const data = operator new(bytes, alignment);
#ifdef MADV_HUGEPAGE
  if (bytes >= huge_page) madvise(data, bytes, MADV_HUGEPAGE);
#endif
  return {static_cast<std::byte*>(data),
          [alignment](std::byte* own) { operator delete(own, alignment); }};
}

/// What graphs have let go of. CUDA tells of that on a thread that may not call it, so this memory
/// is freed by the next upload, or when Kokkos ends.
class Released {
 public:
  static Released& all() {
    static Released& released = *new Released;
    return released;
  }

  void add(std::shared_ptr<std::byte> memory) {
    const std::scoped_lock lock(guard_);
    memories_.push_back(std::move(memory));
  }

  void free() {
    std::vector<std::shared_ptr<std::byte>> taken;
    const std::scoped_lock lock(guard_);
    taken.swap(memories_);
  }

 private:
  Released() {
    Kokkos::push_finalize_hook([this] { free(); });
  }

  std::mutex guard_;
  std::vector<std::shared_ptr<std::byte>> memories_;
};

}  // namespace

std::shared_ptr<std::byte> allocate(const Executor& exec, const char* label, std::size_t bytes,
                                    bool pinned) {
  if constexpr (has_device) {
    using Kokkos::view_alloc, Kokkos::WithoutInitializing;
    const std::string name = label;
    if (exec.on_device() && pinned)
      return shared(Bytes<PinnedSpace>(view_alloc(WithoutInitializing, name), bytes));
    if (exec.on_device()) {
      return shared(Bytes<DeviceExec::memory_space>(
          view_alloc(exec.as<DeviceExec>(), WithoutInitializing, name), bytes));
    }
  }
  return allocate_on_host(bytes);
}

std::shared_ptr<std::byte> upload(const Executor& exec, const char* label,
                                  std::span<const std::byte> bytes) {
  std::shared_ptr<std::byte> memory = allocate(exec, label, bytes.size());
  if constexpr (has_device) {
    if (exec.on_device()) {
      Released::all().free();
      Kokkos::deep_copy(
          exec.as<DeviceExec>(),
          Bytes<DeviceExec::memory_space>(reinterpret_cast<char*>(memory.get()), bytes.size()),
          Kokkos::View<const char*, Kokkos::HostSpace>(reinterpret_cast<const char*>(bytes.data()),
                                                       bytes.size()));
      exec.fence();
      return memory;
    }
  }
  std::memcpy(memory.get(), bytes.data(), bytes.size());
  return memory;
}

void share_with_graph([[maybe_unused]] const Executor& exec,
                      [[maybe_unused]] const std::shared_ptr<std::byte>& memory) {
#ifdef KOKKOS_ENABLE_CUDA
  if (!memory || !is_capturing(exec)) return;
  using Held = std::shared_ptr<std::byte>;
  const cudaHostFn_t release = [](void* held) {
    Released::all().add(std::move(*std::unique_ptr<Held>(static_cast<Held*>(held))));
  };
  cudaStreamCaptureStatus capture{};
  cudaGraph_t graph = nullptr;
  cudaUserObject_t object = nullptr;
  cudaError_t status =
      cudaStreamGetCaptureInfo(exec.as<DeviceExec>().cuda_stream(), &capture, nullptr, &graph);
  if (status == cudaSuccess) {
    status =
        cudaUserObjectCreate(&object, new Held(memory), release, 1, cudaUserObjectNoDestructorSync);
  }
  if (status == cudaSuccess)
    status = cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove);
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string("restride: a batch can't be captured: ") +
                             cudaGetErrorString(status));
  }
#endif
}

}  // namespace restride::detail
