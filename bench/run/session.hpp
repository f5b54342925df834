// A run from start to end: the machine, the jobs, the console and the files.
#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <vector>

#include "errors.hpp"
#include "kokkos/runtime.hpp"
#include "results/console.hpp"
#include "run/recorder.hpp"
#include "run/runner.hpp"

namespace restride::bench {

/// When to run a job again.
struct Retry {
  int limit = 0;
  std::function<bool(const Rows& of_this_rank)> needed;
};

class Session {
 public:
  /// Prints the summary of all ranks' rows, and judges the run.
  using Verdict = std::function<ExitCode(std::FILE* out, const Context&, Rows&)>;

  /// Starts Kokkos, so a process can have one session.
  Session(World& world, RunSettings settings);

  ExitCode run(const std::vector<Job>& jobs, TableKind kind, const Verdict& verdict,
               const Retry& retry = {});

 private:
  void introduce();
  Rows run_job(const Job& job, const Retry& retry,
               const std::function<void(const std::string&)>& show);
  ExitCode conclude(const Verdict& verdict, bool interrupted);

  World* world_;
  RunSettings settings_;
  std::FILE* out_;
  Recorder recorder_;
  std::optional<int> device_;
  KokkosRuntime kokkos_;
  std::unique_ptr<Space> space_;
  Runner runner_;
  Context context_;
  Rows rows_;  ///< Rank 0 holds everyone's.
};

}  // namespace restride::bench
