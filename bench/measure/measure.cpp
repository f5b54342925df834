#include "measure/measure.hpp"

#include <algorithm>

#include <restride/error.hpp>

#include "errors.hpp"

namespace restride::bench {
namespace {

double time_calls(const Case& work, Space& space, const Task& task) {
  // Few enough that the device's launch queue never fills and makes the caller wait.
  constexpr std::int64_t most_calls = 100;
  // On the host a call does the work too.
  constexpr std::int64_t host_bytes = std::int64_t{4} << 20;
  const std::int64_t calls =
      space.place() == Place::device
          ? most_calls
          : std::clamp<std::int64_t>(host_bytes / work.bytes_written(), 1, most_calls);
  space.fence();
  const double start = now();
  for (std::int64_t i = 0; i < calls; ++i) task();
  return (now() - start) / static_cast<double>(calls);
}

double take_sample(const Job& job, Arena& arena, const Task& task, bool hot) {
  Space& space = arena.space();
  if (job.quantity == Quantity::call_time) return time_calls(job.work, space, task);
  if (!arena.needs_wall_time()) return space.time(task, !hot);
  if (!hot) space.flush_cache();
  space.fence();
  arena.agree(0);
  return arena.agree(wall_time(space, task));
}

void check_and_time(Row& row, const Job& job, Arena& arena, const Contender& contender,
                    const Sampling& sampling) {
  const auto run_afresh = [&] {
    arena.poison();
    contender.task();
  };
  row.label = contender.label;
  row.counters = contender.counters;
  run_afresh();
  row.error = arena.verify(contender.expect);
  row.timing = sample(
      sampling, [&] { return take_sample(job, arena, contender.task, sampling.hot); },
      [&](double seconds) { return arena.agree(seconds); });
  if (contender.expect == Expect::once) run_afresh();
  if (row.error.empty()) row.error = arena.verify(contender.expect);
  // The device's clock doesn't mind what happens to the host's thread.
  if (arena.space().has_own_clock() && job.quantity == Quantity::bandwidth &&
      !arena.needs_wall_time())
    row.timing.preempted = 0;
  if (contender.expect == Expect::bytes) {
    row.bytes_written = arena.plain_bytes();
    if (row.bytes_read > 0) row.bytes_read = row.bytes_written;
  }
}

}  // namespace

Row blank_row(const Job& job, const std::string& implementation) {
  Row row;
  row.list = job.list;
  row.operation = job.operation();
  row.name = job.work.name;
  row.implementation = implementation;
  if (job.workload) {
    row.description = job.workload->description;
    row.elements = job.workload->elements;
    row.bytes_read = job.workload->bytes_read;
    row.bytes_written = job.workload->bytes_written;
  } else if (job.has_case()) {
    row.description = describe(job.work);
    row.elements = job.work.elements();
    row.bytes_read = job.work.bytes_read();
    row.bytes_written = job.work.bytes_written();
    row.converts = job.work.changes_order();
  }
  return row;
}

Row measure(const Job& job, Arena& arena, const Entrant& entrant, const Sampling& sampling) {
  Row row = blank_row(job, entrant.name);
  try {
    check_and_time(row, job, arena, entrant.prepare(), sampling);
  } catch (const std::exception& error) {
    arena.space().fence();
    const bool refused =
        detail::has_overrides(job.options) && dynamic_cast<const Error*>(&error) != nullptr;
    const bool no_room = dynamic_cast<const std::bad_alloc*>(&error) != nullptr ||
                         dynamic_cast<const Skip*>(&error) != nullptr;
    if (!row.error.empty()) return row;
    (entrant.ours && !refused && !no_room ? row.error : row.skipped) = error.what();
    row.refused = refused;
  }
  return row;
}

Timing time_wait(Space& space, double seconds, const Sampling& sampling) {
  const Task task = [&] { space.wait(seconds); };
  return sample(sampling, [&] { return space.time(task, false); });
}

}  // namespace restride::bench
