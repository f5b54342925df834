#include "stack.hpp"

#include <pthread.h>
#include <ucontext.h>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <utility>

namespace restride::python {
namespace {

/// Ample for the planner, the CPU's kernels, and the start of Kokkos and CUDA.
constexpr std::size_t stack_needed = std::size_t{1} << 20U;

bool stack_is_short() {
  thread_local const std::uintptr_t lowest = [] {
    pthread_attr_t attributes;
    void* address = nullptr;
    std::size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
      pthread_attr_getstack(&attributes, &address, &size);
      pthread_attr_destroy(&attributes);
    }
    return reinterpret_cast<std::uintptr_t>(address);
  }();
  return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - lowest < stack_needed;
}

/// Another thread would not do: CUDA and OpenMP keep state for each.
void on_spare_stack(const std::function<void()>& work) {
  constexpr std::size_t bytes = 4 * stack_needed;
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would touch every page.
  thread_local const auto stack = std::make_unique_for_overwrite<std::byte[]>(bytes);
  thread_local const std::function<void()>* pending = nullptr;
  thread_local std::exception_ptr failure;
  pending = &work;
  ucontext_t caller;
  ucontext_t callee;
  getcontext(&callee);
  callee.uc_stack = {.ss_sp = stack.get(), .ss_flags = 0, .ss_size = bytes};
  callee.uc_link = &caller;
  void (*const entry)() = [] {
    try {
      (*pending)();
    } catch (...) {
      failure = std::current_exception();
    }
  };
  makecontext(&callee, entry, 0);
  swapcontext(&caller, &callee);
  pending = nullptr;
  if (failure) std::rethrow_exception(std::exchange(failure, nullptr));
}

}  // namespace

void with_enough_stack(const std::function<void()>& work) {
  if (stack_is_short()) return on_spare_stack(work);
  work();
}

}  // namespace restride::python
