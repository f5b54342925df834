#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>
#include <exception>

#include "cli/command_line.hpp"
#include "errors.hpp"
#include "run/commands.hpp"
#include "run/world.hpp"

namespace bench = restride::bench;

namespace {

[[noreturn]] void fail(std::unique_ptr<bench::World> world, const char* message, int code) {
  std::fflush(stdout);
  const std::string who =
      world->size > 1 ? fmt::format("rank {} on {}: ", world->rank, bench::host_name()) : "";
  fmt::print(stderr, "restride-bench: {}{}\n", who, message);
  world->abort(code);
  world.reset();
  std::_Exit(code);
}

}  // namespace

int main(int argc, char** argv) {
  auto world = bench::join_world();
  if (bench::launched_ranks() > world->size) {
    fmt::print(
        stderr,
        "warning: this process is one of {} but runs alone; for one table and one file, build "
        "with RESTRIDE_ENABLE_MPI=ON and use that MPI's launcher\n",
        bench::launched_ranks());
  }
  bool gives_verdict = false;
  try {
    const auto invocation = bench::parse_command_line({argv + 1, argv + argc}, world->rank == 0);
    if (!invocation) return bench::exit_ok;
    gives_verdict = invocation->command == bench::Command::check;
    return bench::carry_out(*invocation, *world);
  } catch (const bench::UsageError& error) {
    fail(std::move(world), error.what(), bench::exit_usage);
  } catch (const std::exception& error) {
    // A node that can't run the check has failed it.
    fail(std::move(world), error.what(),
         gives_verdict ? bench::exit_failed : bench::exit_cannot_run);
  }
}
