#include "run/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <set>

#include <restride/version.hpp>

#include "input/text.hpp"
#include "measure/gpu.hpp"
#include "results/figures.hpp"
#include "results/json.hpp"
#include "results/summary.hpp"
#include "run/messages.hpp"
#include "run/registry.hpp"

namespace restride::bench {
namespace {

volatile std::sig_atomic_t stop_asked = 0;

/// The first signal ends the run after the current measurement, and a second one at once.
void catch_interruptions() {
  struct sigaction action {};
  action.sa_handler = [](int) { stop_asked = 1; };
  action.sa_flags = static_cast<int>(SA_RESETHAND) | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

std::vector<std::string> kokkos_arguments(std::optional<int> device, const RunSettings& settings) {
  std::vector<std::string> arguments = settings.kokkos_arguments;
  if (device) arguments.push_back(fmt::format("--kokkos-device-id={}", *device));
  return arguments;
}

bool has_timing(const Rows& rows) {
  return std::any_of(rows.begin(), rows.end(), [](const Row& row) { return row.timed(); });
}

/// Throws if the library took the overrides for no case at all.
void require_accepted(const Rows& rows) {
  const Row* refused = nullptr;
  for (const Row& row : rows) {
    if (row.implementation != "restride") continue;
    if (!row.refused) return;
    refused = &row;
  }
  if (refused != nullptr) throw UsageError(refused->skipped);
}

}  // namespace

Session::Session(World& world, RunSettings settings)
    : world_(&world),
      settings_(std::move(settings)),
      // A tuning loop reads the score, and nothing else, from standard output.
      out_(settings_.score.empty() ? stdout : stderr),
      recorder_(world.rank == 0 ? Recorder(settings_) : Recorder()),
      device_(choose_gpu(settings_.device, world.local_rank)),
      kokkos_(kokkos_arguments(device_, settings_)),
      space_(settings_.place == Place::device ? make_gpu_space(world.local_size)
                                              : make_host_space(world.local_size)),
      runner_(world, *space_, settings_) {}

void Session::introduce() {
  const Hardware hardware = space_->hardware();
  const std::string nvml_driver = runner_.nvml().driver_version();
  context_.facts = {
      {"restride_format", std::to_string(result_format)},
      {"restride_version", std::string(version)},
      {"kokkos_version", kokkos_version()},
      {"kokkos_configuration", kokkos_configuration()},
      {"command", settings_.command},
      {"space", settings_.place == Place::device ? "device" : "host"},
      {"cache", settings_.sampling.hot ? "hot" : "cold"},
      {"gpu", hardware.gpu},
      {"driver", nvml_driver.empty() ? hardware.driver : nvml_driver + ", " + hardware.driver},
      {"threads", std::to_string(host_threads())},
      {"ranks", std::to_string(world_->size)},
      {"seed", std::to_string(settings_.seed)}};
  context_.facts.insert(settings_.facts.begin(), settings_.facts.end());

  std::set<std::string> gpus;
  for (const std::string& message :
       world_->gather(fmt::format("{}\n{}\n{}\n{}\n{}", host_name(), hardware.gpu, hardware.uuid,
                                  device_.value_or(-1), gpu_count()))) {
    const auto parts = split(message, "\n");
    context_.ranks.push_back(
        {parts.at(0), parts.at(1), parts.at(2), std::stoi(parts.at(3)), std::stoi(parts.at(4))});
    if (!parts[2].empty() && !gpus.insert(parts[2]).second) {
      fmt::print(stderr,
                 "warning: rank {} shares its GPU with another; start one rank for each GPU\n",
                 context_.ranks.size() - 1);
    }
  }
  if (world_->rank != 0) return;
  const std::string machine =
      hardware.gpu.empty()
          ? fmt::format("{} host thread{}", host_threads(), host_threads() == 1 ? "" : "s")
          : fmt::format("{} ({})", hardware.gpu, context_.facts["driver"]);
  fmt::print(out_, "restride {}, Kokkos {}, {}, {} cache{}\n\n", version, kokkos_version(), machine,
             context_.facts["cache"],
             world_->size > 1 ? fmt::format("; the slowest of {} ranks", world_->size) : "");
}

Rows Session::run_job(const Job& job, const Retry& retry,
                      const std::function<void(const std::string&)>& show) {
  const auto starting = [&](const std::string& implementation) {
    show(implementation);
    return stop_asked == 0;
  };
  Rows mine = runner_.run(job, starting);
  for (int attempt = 0; attempt < retry.limit; ++attempt) {
    // A wrong result stands, however the next attempt would go.
    const bool again = !any_wrong(mine) && retry.needed(mine);
    if (!world_->any(again)) break;
    Rows retried = runner_.run(job, starting);
    if (again || any_wrong(retried)) mine = std::move(retried);
    for (Row& row : mine) row.counters["retries"] = attempt + 1;
  }
  Rows all;
  for (const std::string& message : world_->gather(encode(mine))) {
    const Rows theirs = decode_rows(message);
    all.insert(all.end(), theirs.begin(), theirs.end());
  }
  return all;
}

ExitCode Session::run(const std::vector<Job>& jobs, TableKind kind, const Verdict& verdict,
                      const Retry& retry) {
  const std::vector<std::string> columns = runner_.columns(jobs);
  if (columns.empty()) throw UsageError("no implementation of --impl applies to these cases here");
  if (!settings_.score.empty() &&
      std::count(columns.begin(), columns.end(), settings_.score) == 0) {
    throw UsageError(
        fmt::format("--score: {} applies to none of these cases here", settings_.score));
  }
  introduce();
  catch_interruptions();

  std::vector<std::string> names(jobs.size());
  std::transform(jobs.begin(), jobs.end(), names.begin(),
                 [](const Job& job) { return job.work.name; });
  Console console(out_, kind, names, columns, settings_.explain);
  const bool leads = world_->rank == 0;
  try {
    run_registered(jobs, settings_.filter, [&](std::size_t index) {
      if (world_->any(stop_asked != 0)) return false;
      const Rows rows = run_job(jobs[index], retry, [&](const std::string& implementation) {
        if (leads) console.show_progress(index, names[index] + " " + implementation);
      });
      if (!leads) return true;
      rows_.insert(rows_.end(), rows.begin(), rows.end());
      recorder_.save(context_, rows_);
      console.print_case(index, context_, rows);
      return true;
    });
    const bool interrupted = world_->any(stop_asked != 0);
    const ExitCode code = leads ? conclude(verdict, interrupted) : exit_ok;
    for (const ExitCode each : {exit_failed, exit_inconclusive, exit_interrupted}) {
      if (world_->any(code == each)) return each;
    }
    return exit_ok;
  } catch (...) {
    if (!rows_.empty() && context_.verdict.empty()) {
      context_.verdict = verdict_of(exit_failed);
      recorder_.finish(context_, rows_, false);
    }
    throw;
  }
}

ExitCode Session::conclude(const Verdict& verdict, bool interrupted) {
  const bool wrong = any_wrong(rows_);
  if (!wrong) require_accepted(rows_);
  print_tally(out_, rows_);
  judge_ranks(context_, rows_, settings_.rank_tolerance);
  ExitCode code = exit_interrupted;
  if (interrupted) {
    fmt::print(stderr, "interrupted\n");
  } else {
    if (world_->size > 1) print_ranks(out_, context_, rows_);
    code = verdict(out_, context_, rows_);
    judge_ranks(context_, rows_, settings_.rank_tolerance);
  }
  if (wrong) code = exit_failed;
  context_.verdict = verdict_of(code);
  if (!rows_.empty())
    recorder_.finish(context_, rows_, !wrong && !interrupted && has_timing(rows_));
  if (!settings_.score.empty() && !interrupted) {
    const auto figure = score(rows_, settings_.score);
    if (!figure) throw UsageError("--score: no case ran with both restride and " + settings_.score);
    fmt::print("{:.6g}\n", *figure);
  }
  return code;
}

}  // namespace restride::bench
