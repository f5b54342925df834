#include "run/commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "input/case_file.hpp"
#include "results/summary.hpp"
#include "run/registry.hpp"
#include "run/session.hpp"

namespace restride::bench {
namespace {

std::vector<Job> adjusted(std::vector<Job> jobs, const Request& request) {
  for (Job& job : jobs) {
    if (job.quantity != Quantity::wait_time) job.work = scaled(job.work, request.scale);
  }
  return jobs;
}

/// A summary that can't fail the run.
Session::Verdict summary(void (*print)(std::FILE*, const Rows&)) {
  return [print](std::FILE* out, const Context& /*context*/, const Rows& rows) {
    print(out, rows);
    return true;
  };
}

void require_distinct_files(const Request& request) {
  std::vector<std::filesystem::path> seen;
  std::error_code ignored;
  for (const std::string& file : request.selection.files) {
    seen.push_back(
        std::filesystem::weakly_canonical(std::filesystem::absolute(file, ignored), ignored));
  }
  for (const std::string& file : {request.run.json, request.run.csv}) {
    if (file.empty()) continue;
    const auto path = std::filesystem::weakly_canonical(std::filesystem::absolute(file), ignored);
    if (!path.empty() && std::find(seen.begin(), seen.end(), path) != seen.end()) {
      throw UsageError(
          fmt::format("{} is named twice; --cases, --json and --csv need their own files", file));
    }
    seen.push_back(path);
  }
}

/// The cases that `--filter` would run.
std::vector<Case> listed(const std::vector<Job>& jobs, const Request& request) {
  std::vector<Case> cases;
  run_registered(jobs, request.run.filter, [&](std::size_t index) {
    cases.push_back(jobs[index].work);
    return true;
  });
  return cases;
}

ExitCode run_cases(Operation operation, const Request& request, World& world) {
  std::vector<Job> jobs = adjusted(
      select_jobs(operation, request.selection, request.run.seed, request.run.place), request);
  for (Job& job : jobs) job.options = request.overrides;
  if (!request.list)
    return Session(world, request.run).run(jobs, TableKind::cases, summary(print_means));

  if (world.rank == 0) fmt::print("{}", format_cases(operation, listed(jobs, request)));
  return exit_ok;
}

ExitCode run_overhead(const Request& request, World& world) {
  std::vector<Job> jobs = adjusted(both_suites("tiny"), request);
  for (Job& job : jobs) job.quantity = Quantity::call_time;
  RunSettings settings = request.run;
  settings.sampling.hot = true;
  return Session(world, settings).run(jobs, TableKind::calls, summary(print_call_cost));
}

ExitCode run_sweep(const Request& request, World& world) {
  const Sweep sweep = make_sweep(request.sweep, request.run.seed);
  if (request.list) {
    for (const Case& point : listed(sweep.jobs, request)) {
      if (world.rank == 0) fmt::print("{}\n", point.name);
    }
    return exit_ok;
  }
  RunSettings settings = request.run;
  settings.facts["sweep_axes"] = fmt::format("{}", fmt::join(sweep.axes, ","));
  if (settings.implementations.empty())
    settings.implementations = {"memcpy", "restride", "kokkos", "native"};
  const std::vector<Job> jobs = adjusted(sweep.jobs, request);
  Session session(world, settings);
  if (jobs.front().quantity != Quantity::wait_time) {
    return session.run(jobs, TableKind::sweep, summary(print_best_points));
  }
  return session.run(jobs, TableKind::timer, [&](std::FILE* out, const Context&, const Rows& rows) {
    return print_timer_verdict(out, rows, request.timer_tolerance_us);
  });
}

ExitCode run_check(const Request& request, World& world) {
  Thresholds thresholds = request.thresholds;
  thresholds.of_memcpy = request.min_of_memcpy.value_or(
      request.run.place == Place::host ? host_of_memcpy : thresholds.of_memcpy);
  RunSettings settings = request.run;
  settings.implementations = {"memcpy", "restride", "native"};
  return Session(world, settings)
      .run(adjusted(tour_jobs(settings.place), request), TableKind::cases,
           [&](std::FILE* out, const Context& context, const Rows& rows) {
             return print_check_verdict(out, context, rows, thresholds);
           },
           {request.retries,
            [&](const Rows& rows) { return !shortfalls(rows, thresholds).empty(); }});
}

ExitCode run_compare(const Request& request, const World& world) {
  if (world.rank != 0) return exit_ok;
  const StoredRun old_run = read_results(request.old_file);
  const StoredRun new_run = read_results(request.new_file);
  return compare(stdout, old_run, new_run, request.compare) ? exit_ok : exit_failed;
}

}  // namespace

ExitCode carry_out(const Request& request, World& world) {
  world.timeout = request.timeout;
  require_distinct_files(request);
  switch (request.command) {
    case Command::add:
      return run_cases(Operation::add, request, world);
    case Command::copy:
      return run_cases(Operation::copy, request, world);
    case Command::overhead:
      return run_overhead(request, world);
    case Command::sweep:
      return run_sweep(request, world);
    case Command::check:
      return run_check(request, world);
    case Command::compare:
      return run_compare(request, world);
    case Command::tour:
      break;
  }
  const std::vector<Job> jobs = adjusted(tour_jobs(request.run.place), request);
  return Session(world, request.run).run(jobs, TableKind::cases, summary(print_means));
}

}  // namespace restride::bench
