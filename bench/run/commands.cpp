#include "run/commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "batch/scene.hpp"
#include "fleet/baseline.hpp"
#include "input/case_file.hpp"
#include "measure/gpu.hpp"
#include "results/summary.hpp"
#include "run/registry.hpp"
#include "run/session.hpp"
#include "take/scene.hpp"

namespace restride::bench {
namespace {

std::vector<Job> adjusted(std::vector<Job> jobs, const Invocation& invocation) {
  for (Job& job : jobs) {
    if (job.has_case()) job.work = scaled(job.work, invocation.scale);
  }
  return jobs;
}

/// A summary that can't fail the run.
Verdict summary(void (*print)(std::FILE*, const Rows&)) {
  return [print](std::FILE* out, const Context& /*context*/, const Rows& rows) {
    print(out, rows);
    return exit_ok;
  };
}

ExitCode run_jobs(World& world, const RunSettings& settings, const std::vector<Job>& jobs,
                  TableKind kind, const Verdict& verdict) {
  return Session(world, settings, {[&] { return jobs; }, kind, verdict}).run();
}

/// The cases that `--filter` would run.
std::vector<Case> listed(const std::vector<Job>& jobs, const Invocation& invocation) {
  std::vector<Case> cases;
  run_registered(jobs, invocation.run.filter, [&](std::size_t index) {
    cases.push_back(jobs[index].work);
    return true;
  });
  return cases;
}

ExitCode run_cases(Operation operation, const Invocation& invocation, World& world) {
  std::vector<Job> jobs = adjusted(
      select_jobs(operation, invocation.selection, invocation.run.seed, invocation.run.place),
      invocation);
  for (Job& job : jobs) job.options = invocation.overrides;
  if (!invocation.list)
    return run_jobs(world, invocation.run, jobs, TableKind::cases, summary(print_means));

  if (world.rank == 0) fmt::print("{}", format_cases(operation, listed(jobs, invocation)));
  return exit_ok;
}

ExitCode run_workloads(const std::vector<Job>& jobs, const Invocation& invocation, World& world) {
  require_distinct_names(jobs);
  if (!invocation.list)
    return run_jobs(world, invocation.run, jobs, TableKind::workloads, summary(print_means));
  run_registered(jobs, invocation.run.filter, [&](std::size_t index) {
    if (world.rank == 0)
      fmt::print("{}: {}\n", jobs[index].work.name, jobs[index].workload->description);
    return true;
  });
  return exit_ok;
}

ExitCode run_batches(const Invocation& invocation, World& world) {
  std::vector<Job> jobs;
  for (BatchCase& batch : select_batches(invocation.selection.suites, invocation.mesh,
                                         invocation.scale, invocation.run.seed)) {
    jobs.push_back(batch_job(std::move(batch), invocation.run.place, invocation.overrides));
  }
  return run_workloads(jobs, invocation, world);
}

ExitCode run_exchanges(const Invocation& invocation, World& world) {
  std::vector<Job> jobs;
  for (const ExchangeCase& exchange :
       select_exchanges(invocation.selection.suites, invocation.exchange, invocation.scale)) {
    jobs.push_back(exchange_job(exchange, invocation.run.place, invocation.buffers));
  }
  return run_workloads(jobs, invocation, world);
}

ExitCode run_overhead(const Invocation& invocation, World& world) {
  std::vector<Job> jobs = both_suites("tiny");
  for (const Job& job : both_suites("mid")) jobs.push_back(job);
  jobs = adjusted(jobs, invocation);
  for (Job& job : jobs) job.quantity = Quantity::call_time;
  RunSettings settings = invocation.run;
  settings.sampling.hot = true;
  return run_jobs(world, settings, jobs, TableKind::calls, summary(print_call_cost));
}

ExitCode run_sweep(const Invocation& invocation, World& world) {
  const Sweep sweep = make_sweep(invocation.sweep, invocation.run.seed);
  if (invocation.list) {
    for (const Case& point : listed(sweep.jobs, invocation)) {
      if (world.rank == 0) fmt::print("{}\n", point.name);
    }
    return exit_ok;
  }
  RunSettings settings = invocation.run;
  settings.facts["sweep_axes"] = fmt::format("{}", fmt::join(sweep.axes, ","));
  if (settings.implementations.empty())
    settings.implementations = {"memcpy", "memset", "restride", "kokkos", "native"};
  const std::vector<Job> jobs = adjusted(sweep.jobs, invocation);
  if (jobs.front().quantity != Quantity::wait_time) {
    return run_jobs(world, settings, jobs, TableKind::sweep, summary(print_best_points));
  }
  return run_jobs(world, settings, jobs, TableKind::timer,
                  [&](std::FILE* out, const Context&, const Rows& rows) {
                    return print_timer_verdict(out, rows, invocation.timer_tolerance_us)
                               ? exit_ok
                               : exit_failed;
                  });
}

Norms baseline_of(const Invocation& invocation) {
  return invocation.baseline.empty() ? Norms() : read_baseline(invocation.baseline);
}

/// The memory test comes last: just after it has freed its memory, an H100 copies 14% slower.
void deepen(std::vector<Job>& jobs, const Invocation& invocation, World& world) {
  const PeerAllocator allocate = peer_allocator();
  const int gpus = invocation.run.place == Place::device && allocate ? gpu_count() : 0;
  for (int step = 1; world.any(step < gpus); ++step)
    jobs.push_back(peer_job(step, std::int64_t{256} << 20, step < gpus ? allocate : nullptr));
  jobs.push_back({"memory", {}, Quantity::memory});
  jobs.back().work.name = "free_memory";
}

ExitCode run_check(const Invocation& invocation, World& world) {
  Thresholds thresholds = invocation.thresholds;
  thresholds.of_memcpy = invocation.min_of_memcpy.value_or(
      invocation.run.place == Place::host ? host_of_memcpy : thresholds.of_memcpy);
  thresholds.gpus = invocation.gpus.value_or(0);
  thresholds.baseline = baseline_of(invocation);
  thresholds.tolerance = invocation.tolerance;
  RunSettings settings = invocation.run;
  settings.implementations = {"memcpy", "restride", "native"};
  const auto jobs = [&] {
    std::vector<Job> all = adjusted(check_jobs(settings.place, world.local_size), invocation);
    if (invocation.deep) deepen(all, invocation, world);
    return all;
  };
  const auto verdict = [&](std::FILE* out, const Context& context, const Rows& rows) {
    return print_check_verdict(out, context, rows, thresholds);
  };
  const auto mark = [&](Context& context, Rows& rows) {
    mark_shortfalls(context, rows, thresholds);
  };
  return Session(world, settings, {jobs, TableKind::cases, verdict, mark, invocation.retries})
      .run();
}

ExitCode run_compare(const Invocation& invocation, const World& world) {
  if (world.rank != 0) return exit_ok;
  const StoredRun old_run = read_results(invocation.old_file);
  const StoredRun new_run = read_results(invocation.new_file);
  return compare(stdout, old_run, new_run, invocation.compare);
}

}  // namespace

void require_distinct_files(const Invocation& invocation) {
  std::vector<std::filesystem::path> seen;
  std::error_code ignored;
  std::vector<std::string> inputs = invocation.selection.files;
  if (!invocation.baseline.empty()) inputs.push_back(invocation.baseline);
  seen.reserve(inputs.size());
  for (const std::string& file : inputs) {
    seen.push_back(
        std::filesystem::weakly_canonical(std::filesystem::absolute(file, ignored), ignored));
  }
  for (const std::string& file : {invocation.run.json, invocation.run.csv}) {
    if (file.empty()) continue;
    const auto path = std::filesystem::weakly_canonical(std::filesystem::absolute(file), ignored);
    if (!path.empty() && std::find(seen.begin(), seen.end(), path) != seen.end()) {
      throw UsageError(fmt::format(
          "{} is named twice; --cases, --baseline, --json and --csv need their own files", file));
    }
    seen.push_back(path);
  }
}

ExitCode carry_out(const Invocation& invocation, World& world) {
  // The others may have the whole of the memory test still before them.
  world.timeout =
      invocation.run.timeout + (invocation.deep ? invocation.run.memory_test.duration : 0);
  switch (invocation.command) {
    case Command::add:
      return run_cases(Operation::add, invocation, world);
    case Command::copy:
      return run_cases(Operation::copy, invocation, world);
    case Command::fill:
      return run_cases(Operation::fill, invocation, world);
    case Command::batch:
      return run_batches(invocation, world);
    case Command::take:
      return run_workloads(take_jobs(invocation.selection.suites, invocation.scale), invocation,
                           world);
    case Command::exchange:
      return run_exchanges(invocation, world);
    case Command::overhead:
      return run_overhead(invocation, world);
    case Command::sweep:
      return run_sweep(invocation, world);
    case Command::check:
      return run_check(invocation, world);
    case Command::compare:
      return run_compare(invocation, world);
    case Command::fleet:
      if (world.rank != 0) return exit_ok;
      return run_fleet(invocation.fleet, {invocation.expected_hosts, invocation.gpus,
                                          baseline_of(invocation), invocation.tolerance});
    case Command::tour:
      break;
  }
  const std::vector<Job> jobs = adjusted(tour_jobs(invocation.run.place), invocation);
  return run_jobs(world, invocation.run, jobs, TableKind::cases, summary(print_means));
}

}  // namespace restride::bench
