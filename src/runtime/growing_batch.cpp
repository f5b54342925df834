#include "runtime/growing_batch.hpp"

#include <pthread.h>

#include <mutex>

#include "batch/entries.hpp"
#include "core/text.hpp"
#include "cpu/kernels/kernels.hpp"

namespace restride::runtime {
namespace {

/// For the members of all batches. Planning and running work on copies, so it is held only briefly,
/// and a fork can wait for it.
std::mutex guard;

void before_fork() {
  guard.lock();
  // A child would wait for ever for a static variable that another thread was setting.
  detail::cpu::kernels_for(detail::cpu::this_cpu().isa);
  static_cast<void>(detail::BatchList().entries());
}

void after_fork() { guard.unlock(); }

[[maybe_unused]] const int watches_for_forks = pthread_atfork(before_fork, after_fork, after_fork);

detail::Memories memories_of(const detail::BatchList& list) {
  detail::Memories memories;
  for (const Memory memory : {Memory::host, Memory::pinned, Memory::device, Memory::managed}) {
    if (list.entries().first_with(memory) >= 0) memories.add(memory);
  }
  return memories;
}

/// A parameter that was given as plain host memory may have been listed as pinned.
void require_pinned(std::span<const Array> arguments) {
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    if (is_pageable(arguments[k]))
      detail::fail("the batch runs on the GPU, which can't reach argument ", k,
                   ": it isn't pinned");
  }
}

/// Freeing tables on the GPU fences Kokkos, which a child can't do for its parent.
void drop(const BatchPlan* plan) {
  if (plan->device_bytes() == 0 || !kokkos_is_lost()) delete plan;
}

}  // namespace

template <class Edit>
void GrowingBatch::change(const Edit& edit) {
  std::shared_ptr<const BatchPlan> outdated;  // Its end waits for the GPU, and so outside the lock.
  const std::scoped_lock lock(guard);
  edit();
  ++changes_;
  outdated.swap(plan_);
}

void GrowingBatch::append(detail::Call call) {
  find_pinned(std::span(call.arrays).first(call.count));
  change([&] { list_.append(call); });
}

void GrowingBatch::truncate(std::size_t size) {
  if (size < this->size()) change([&] { list_.truncate(size); });
}

std::size_t GrowingBatch::size() const {
  const std::scoped_lock lock(guard);
  return list_.size();
}

void GrowingBatch::plan_and_run(const std::optional<Stream>& stream,
                                std::optional<std::span<const Array>> arguments) {
  std::unique_lock lock(guard);
  std::shared_ptr<const BatchPlan> plan = plan_;
  const detail::BatchList list = plan ? detail::BatchList() : list_;
  const detail::Memories memories = memories_of(list_);
  const std::uint64_t changes = changes_;
  lock.unlock();

  const auto work = [&](const detail::Executor& exec) {
    if (!plan) {
      plan = {new BatchPlan(make_plan(exec, list, {})), drop};
      const std::scoped_lock again(guard);
      if (changes == changes_ && !plan_) plan_ = plan;
    }
    if (!arguments) return;
    if (exec.on_device() && memories.has(Memory::pinned)) require_pinned(*arguments);
    submit(exec, *plan, *arguments);
  };
  runtime::run({.work = std::ref(work), .allocates = !plan, .listed = memories}, stream);
}

}  // namespace restride::runtime
