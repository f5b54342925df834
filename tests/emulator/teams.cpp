#include <ucontext.h>

#include <array>
#include <cstddef>
#include <deque>
#include <memory>

#include "gpu/common/team.hpp"

namespace restride::detail {
namespace {

struct Fiber {
  using Stack = std::array<std::byte, 128 << 10>;

  ucontext_t context;
  bool done;
  std::unique_ptr<Stack> stack = std::make_unique_for_overwrite<Stack>();
};

struct Team {
  std::deque<Fiber> fibers;
  ucontext_t scheduler;
  const std::function<void(int)>* work;
  int running;
};

thread_local Team team;

void resume(int thread) {
  team.running = thread;
  swapcontext(&team.scheduler, &team.fibers[thread].context);
}

void start(int thread) {
  if (std::ssize(team.fibers) == thread) team.fibers.emplace_back();
  Fiber& fiber = team.fibers[thread];
  getcontext(&fiber.context);
  fiber.context.uc_stack = {
      .ss_sp = fiber.stack.get(), .ss_flags = 0, .ss_size = sizeof(Fiber::Stack)};
  fiber.context.uc_link = &team.scheduler;
  fiber.done = false;
  void (*const entry)() = [] {
    (*team.work)(team.running);
    team.fibers[team.running].done = true;
  };
  makecontext(&fiber.context, entry, 0);
  resume(thread);
}

}  // namespace

void wait_for_team() { swapcontext(&team.fibers[team.running].context, &team.scheduler); }

void run_thread_by_thread(int threads, const std::function<void(int)>& work) {
  team.work = &work;
  start(0);
  // All threads meet the same barriers, so where the first met none, the others need no stacks.
  const bool waits = !team.fibers.front().done;
  for (int thread = 1; thread < threads; ++thread) waits ? start(thread) : work(thread);
  while (!team.fibers.front().done) {
    for (int thread = 0; thread < threads; ++thread) resume(thread);
  }
}

}  // namespace restride::detail
