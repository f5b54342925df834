#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>

#include "cli/command_line.hpp"
#include "errors.hpp"
#include "input/text.hpp"
#include "measure/gpu.hpp"
#include "run/commands.hpp"
#include "run/world.hpp"

namespace bench = restride::bench;

namespace {

[[noreturn]] void fail(std::unique_ptr<bench::World> world, const char* message, int code) {
  std::fflush(stdout);
  const std::string who =
      world->size > 1 ? fmt::format("rank {} on {}: ", world->rank, bench::host_name()) : "";
  std::fputs(fmt::format("restride-bench: {}{}\n", who, bench::one_line(message, 600)).c_str(),
             stderr);
  world->abort(code);
  world.reset();
  std::_Exit(code);
}

/// A check that nothing else has spread over the node takes all of its GPUs.
int processes_for(const bench::Invocation& invocation, const bench::World& world) {
  const bool launched = world.size > 1 || bench::launched_ranks() > 1 || world.local_rank > 0;
  if (launched && invocation.processes.value_or(1) > 1)
    throw bench::UsageError("--processes is for a run without a launcher");
  const bool takes_all = invocation.command == bench::Command::check && !launched &&
                         !invocation.run.device && invocation.run.place == bench::Place::device;
  if (invocation.processes || !takes_all) return invocation.processes.value_or(1);
  return bench::count_in_a_child(bench::gpu_count);
}

/// Buffered output shows a full disk only now.
int with_output_written(int code) {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return code;
  throw bench::UsageError(fmt::format("can't write standard output: {}", std::strerror(errno)));
}

}  // namespace

int main(int argc, char** argv) {
  auto world = bench::join_world();
  if (world->size == 1) world->local_rank = bench::launched_local_rank().value_or(0);
  if (bench::launched_ranks() > world->size) {
    fmt::print(stderr,
               "warning: this process is one of {} but runs alone, as number {} of its node; for "
               "one table and one file, build "
               "with RESTRIDE_ENABLE_MPI=ON and use that MPI's launcher\n",
               bench::launched_ranks(), world->local_rank);
  }
  bool gives_verdict = false;
  try {
    const auto invocation = bench::parse_command_line({argv + 1, argv + argc}, world->rank == 0);
    if (!invocation) return with_output_written(bench::exit_ok);
    gives_verdict = invocation->command == bench::Command::check;
    if (const int processes = processes_for(*invocation, *world); processes > 1) {
      // MPI, if a launcher of one task had it started, must end before the fork.
      world = std::make_unique<bench::World>();
      world = bench::fork_world(processes);
    }
    return with_output_written(bench::carry_out(*invocation, *world));
  } catch (const bench::UsageError& error) {
    fail(std::move(world), error.what(), bench::exit_usage);
  } catch (const std::exception& error) {
    // A node that can't run the check has failed it.
    const int code = gives_verdict ? bench::exit_failed : bench::exit_cannot_run;
    fail(std::move(world), error.what(), std::ferror(stdout) != 0 ? bench::exit_usage : code);
  }
}
