#include "run/registry.hpp"

#include <benchmark/benchmark.h>

#include <array>
#include <exception>

#include "errors.hpp"

namespace restride::bench {
namespace {

/// A job makes a row for each implementation and rank, so the console and files report those.
class SilentReporter final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

}  // namespace

void run_registered(const std::vector<Job>& jobs, const Filter& filter,
                    const std::function<bool(std::size_t)>& body) {
  static std::string program = "restride-bench";
  std::array<char*, 2> argv{program.data(), nullptr};
  int argc = 1;
  benchmark::Initialize(&argc, argv.data());

  SilentReporter reporter;
  std::size_t matched = 0;
  bool going = true;
  // One job at a time, since Google Benchmark can't be stopped partway through a list.
  for (std::size_t index = 0; going && index < jobs.size(); ++index) {
    std::exception_ptr failure;
    const auto run = [&](benchmark::State& state) {
      while (state.KeepRunning()) {
        try {
          going = body(index);
        } catch (...) {
          failure = std::current_exception();
        }
      }
    };
    const std::string name = jobs[index].operation() + "/" + jobs[index].work.name;
    if (!filter.takes(name + "/")) continue;
    // The job takes its own samples: as many as the noise needs, each from a cold cache.
    benchmark::RegisterBenchmark(name.c_str(), run)->Iterations(1)->Repetitions(1);
    matched += benchmark::RunSpecifiedBenchmarks(&reporter, "all");
    benchmark::ClearRegisteredBenchmarks();
    if (failure) std::rethrow_exception(failure);
  }
  if (matched == 0) throw UsageError("--filter matches no case");
}

}  // namespace restride::bench
