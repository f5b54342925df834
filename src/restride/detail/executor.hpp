#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace restride {

template <class T>
concept ExecutionSpace = std::same_as<T, typename T::execution_space>;

namespace detail {

using BlockFunction = void (*)(const void* context, std::int64_t block);

struct GpuKernels;
struct GpuModel;

struct SpaceTable {
  const GpuKernels* kernels;  ///< Null for a host space.
  const GpuModel& (*gpu)(const void* space);
  int (*concurrency)(const void* space);
  void (*fence)(const void* space);
  void (*for_blocks)(const void* space, const char* label, std::int64_t count,
                     BlockFunction function, const void* context);
  bool (*copy_run)(const void* space, void* to, const void* from, std::size_t bytes) = nullptr;
};

/// Compiled into the library for each enabled execution space.
template <class Space>
const SpaceTable& space_table();

/// Refers to a Kokkos execution space instance of any enabled type, which must outlive it.
class Executor {
 public:
  template <ExecutionSpace Space>
  explicit Executor(const Space& space) : space_(&space), table_(&space_table<Space>()) {}

  [[nodiscard]] bool on_device() const { return table_->kernels != nullptr; }
  [[nodiscard]] const GpuKernels& kernels() const { return *table_->kernels; }
  [[nodiscard]] int concurrency() const { return table_->concurrency(space_); }
  /// On a host space, the GPU against which an override that names a GPU's kernel is checked.
  [[nodiscard]] const GpuModel& gpu() const { return table_->gpu(space_); }
  void fence() const { table_->fence(space_); }

  /// Queues the platform's own memcpy or, with no `from`, a memset with 0. False, with nothing
  /// done, if it has none or a profiler is loaded, which is shown a kernel.
  [[nodiscard]] bool copy_run(void* to, const void* from, std::size_t bytes) const {
    return table_->copy_run != nullptr && table_->copy_run(space_, to, from, bytes);
  }

  /// The instance itself. `Space` must be its type.
  template <ExecutionSpace Space>
  [[nodiscard]] const Space& as() const {
    return *static_cast<const Space*>(space_);
  }

  /// Host spaces only: one `Kokkos::parallel_for` that calls `body(block)` for each block below
  /// `count`, statically scheduled. So a host kernel is compiled once for all host spaces. A single
  /// block runs on the calling thread, unless a profiler is loaded.
  template <class Body>
  void for_blocks(const char* label, std::int64_t count, const Body& body) const {
    table_->for_blocks(
        space_, label, count,
        [](const void* context, std::int64_t block) {
          (*static_cast<const Body*>(context))(block);
        },
        &body);
  }

 private:
  const void* space_;
  const SpaceTable* table_;
};

}  // namespace detail
}  // namespace restride
