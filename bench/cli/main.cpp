#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <filesystem>

#include "cli/command_line.hpp"
#include "errors.hpp"
#include "input/text.hpp"
#include "measure/gpu.hpp"
#include "run/commands.hpp"
#include "run/launcher.hpp"
#include "run/recorder.hpp"
#include "run/world.hpp"

namespace bench = restride::bench;

namespace {

/// A task that has its own files needs no MPI, and no other task can hold it up.
bool works_alone(const bench::Invocation& invocation) {
  return invocation.command != bench::Command::exchange &&
         (bench::is_per_task(invocation.run.json) || bench::is_per_task(invocation.run.csv));
}

void name_files(bench::RunSettings& run, const bench::LaunchedTask& task, bool alone) {
  for (std::string* file : {&run.json, &run.csv}) {
    const std::string name = bench::task_file(*file, run.node, task);
    if (alone && task.size > 1 && !file->empty()) {
      const bool by_rank = name != bench::task_file(*file, run.node, {.rank = -1});
      if (!by_rank && (task.shares_node() || !bench::is_per_task(*file)))
        throw bench::UsageError(
            fmt::format("several tasks would write {}; put %r in its name", name));
    }
    *file = name;
  }
}

std::unique_ptr<bench::World> world_of(const bench::LaunchedTask& task, bool alone) {
  // Without a launcher, starting MPI is slow at best and fails on many clusters.
  auto world = alone || task.size == 0 ? std::make_unique<bench::World>() : bench::join_world();
  if (world->size > 1) return world;
  world->local_rank = task.local_rank;
  world->local_size = std::max(task.local_size.value_or(1), 1);
  if (task.size > 1 && !alone) {
    fmt::print(stderr,
               "warning: this process is one of {} but runs alone, as number {} of its node; put "
               "%h and %r in the files' names, or for one table and one file, build with "
               "RESTRIDE_ENABLE_MPI=ON and use that MPI's launcher\n",
               task.size, task.local_rank);
  }
  return world;
}

/// A check that nothing else has spread over the node takes all of its GPUs.
int processes_for(const bench::Invocation& invocation, bool spread) {
  if (spread && invocation.processes.value_or(1) > 1)
    throw bench::UsageError("--processes is for a task that has its node and its files to itself");
  const bench::RunSettings& run = invocation.run;
  const bool takes_all =
      run.gives_verdict && !spread && !run.device && run.place == bench::Place::device;
  if (invocation.processes || !takes_all) return invocation.processes.value_or(1);
  return bench::count_in_a_child(bench::gpu_count, run.timeout);
}

/// Buffered output shows a full disk only now.
int with_output_written(int code) {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return code;
  throw bench::UsageError(fmt::format("can't write standard output: {}", std::strerror(errno)));
}

int run(bench::Invocation& invocation, const bench::LaunchedTask& task,
        std::unique_ptr<bench::World>& world) {
  const bool alone = works_alone(invocation);
  name_files(invocation.run, task, alone);
  bench::require_distinct_files(invocation);

  // An earlier pass goes before anything that could fail or hang, as starting MPI can.
  std::vector<std::filesystem::path> earlier;
  const auto withdraw = [&] {
    if (invocation.run.gives_verdict)
      earlier = bench::Recorder(invocation.run).withdraw(invocation.run);
  };
  const bool leads = alone || task.rank == 0;
  if (leads) withdraw();
  world = world_of(task, alone);
  if (!leads && world->rank == 0) withdraw();

  if (const int processes = processes_for(invocation, world->size > 1 || task.shares_node());
      processes > 1) {
    // MPI, if a launcher of one task had it started, must end before the fork.
    world = std::make_unique<bench::World>();
    world = bench::fork_world(processes);
  }
  const int code = with_output_written(bench::carry_out(invocation, *world));
  if (code == bench::exit_ok && world->rank == 0) {
    for (const std::filesystem::path& file : earlier) std::filesystem::remove(file);
  }
  return code;
}

}  // namespace

int main(int argc, char** argv) {
  const bench::LaunchedTask task = bench::launched_task();
  auto world = std::make_unique<bench::World>();
  bench::Invocation invocation;
  try {
    const auto parsed = bench::parse_command_line({argv + 1, argv + argc}, task.rank == 0);
    if (!parsed) return with_output_written(bench::exit_ok);
    invocation = *parsed;
    return run(invocation, task, world);
  } catch (const std::exception& error) {
    const bool misused =
        dynamic_cast<const bench::UsageError*>(&error) != nullptr || std::ferror(stdout) != 0;
    // A node that can't run the check has failed it.
    const int code = misused                        ? bench::exit_usage
                     : invocation.run.gives_verdict ? bench::exit_failed
                                                    : bench::exit_cannot_run;
    const bool names_a_rank = dynamic_cast<const bench::RankLost*>(&error) != nullptr;
    const std::string who = world->size > 1 && !names_a_rank
                                ? fmt::format("rank {} on {}: ", world->rank, invocation.run.node)
                                : "";
    const std::string line = who + bench::one_line(error.what(), 600) + "\n";
    if (invocation.run.brief) std::fputs(("FAIL: " + line).c_str(), stdout);
    std::fflush(stdout);
    std::fputs(("restride-bench: " + line).c_str(), stderr);
    world->abort(code);
    world.reset();
    std::_Exit(code);
  }
}
