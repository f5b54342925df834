// A run from start to end: the machine, the jobs, the console and the files.
#pragma once

#include <cstdio>
#include <functional>
#include <vector>

#include "errors.hpp"
#include "results/console.hpp"
#include "run/recorder.hpp"
#include "run/runner.hpp"
#include "run/watchdog.hpp"

namespace restride::bench {

/// Prints the summary of all ranks' rows, and judges the run.
using Verdict = std::function<ExitCode(std::FILE* out, const Context&, const Rows&)>;

struct Agenda {
  /// Called once Kokkos runs, so the jobs may depend on the machine.
  std::function<std::vector<Job>()> jobs;
  TableKind kind;
  Verdict verdict;
  /// Notes what falls short in the rows and the ranks, before the ranks are judged.
  std::function<void(Context&, Rows&)> mark = {};
  /// How often a job may run again, for as long as `mark` finds it slow.
  int retries = 0;
};

/// It starts Kokkos, so a process can have one session.
class Session {
 public:
  Session(World& world, RunSettings settings, Agenda agenda);

  /// If a rank is lost, this ends the process once the results are safe.
  ExitCode run();

 private:
  struct Machine;

  void introduce();
  bool measure();
  [[nodiscard]] bool is_slow(Rows rows) const;
  Rows run_job(const Job& job, const std::function<void(const std::string&)>& show);
  Rows take(const World::Texts& messages);
  void judge();
  ExitCode conclude(bool interrupted);
  [[noreturn]] void give_up(const std::string& reason);
  [[noreturn]] void end_job(int code) const;

  World* world_;
  RunSettings settings_;
  Agenda agenda_;
  std::FILE* out_;
  Recorder recorder_;
  Machine* machine_ = nullptr;  ///< Never deleted after a fault, when Kokkos would abort.
  Identity me_;
  Context context_;
  Rows rows_;  ///< Rank 0 holds everyone's.
  bool in_exchange_ = false;
  Watchdog watchdog_;
};

}  // namespace restride::bench
