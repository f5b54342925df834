#include "runtime/growing_batch.hpp"

#include "batch/entries.hpp"

namespace restride::runtime {

void GrowingBatch::append(const detail::Call& call) {
  const std::scoped_lock lock(guard_);
  list_.append(call);
  plan_.reset();
}

std::size_t GrowingBatch::size() const {
  const std::scoped_lock lock(guard_);
  return list_.size();
}

bool GrowingBatch::wants_device() const {
  const std::scoped_lock lock(guard_);
  const auto has = [&](Memory memory) { return list_.entries().first_with(memory) >= 0; };
  return has(Memory::device) || (!has(Memory::host) && list_.size() > 0);
}

void GrowingBatch::run(const std::optional<Stream>& stream, bool only_plan) {
  const std::scoped_lock lock(guard_);
  const auto work = [&](const detail::Executor& exec) {
    if (!plan_) plan_ = make_plan(exec, list_, {});
    if (!only_plan) submit(exec, *plan_);
  };
  runtime::run({.work = work, .allocates = !plan_}, stream);
}

}  // namespace restride::runtime
