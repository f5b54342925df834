#include "run/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <set>
#include <thread>
#include <utility>

#include <restride/version.hpp>

#include "input/text.hpp"
#include "kokkos/runtime.hpp"
#include "measure/gpu.hpp"
#include "measure/progress.hpp"
#include "results/figures.hpp"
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

std::FILE* console_stream(const RunSettings& settings) {
  if (settings.brief) return std::fopen("/dev/null", "w");
  // A tuning loop reads the score, and nothing else, from standard output.
  return settings.score.empty() ? stdout : stderr;
}

void warn_of_shared_gpus(const Context& context) {
  std::set<std::string> gpus;
  for (std::size_t rank = 0; rank < context.ranks.size(); ++rank) {
    const std::string& id = context.ranks[rank].gpu_id;
    if (id.empty() || gpus.insert(id).second) continue;
    fmt::print(stderr,
               "warning: rank {} shares its GPU with another; start one rank for each GPU\n", rank);
  }
}

}  // namespace

struct Session::Machine {
  Machine(World& world, const RunSettings& settings)
      : device(choose_gpu(settings.device, world.local_rank)),
        kokkos(kokkos_arguments(device, settings)),
        space(settings.place == Place::device ? make_gpu_space(world.local_size)
                                              : make_host_space(world.local_size)),
        runner(world, *space, settings) {}

  std::optional<int> device;
  KokkosRuntime kokkos;
  std::unique_ptr<Space> space;
  Runner runner;
};

Session::Session(World& world, RunSettings settings, Agenda agenda)
    : world_(&world),
      settings_(std::move(settings)),
      agenda_(std::move(agenda)),
      out_(console_stream(settings_)),
      recorder_(world.rank == 0 ? Recorder(settings_) : Recorder()),
      context_{first_facts(settings_), {}},
      watchdog_(settings_.timeout, [this](const std::string& reason) { give_up(reason); }) {
  world.meet(settings_.node);
  world.outlives_losses = settings_.gives_verdict;
  for (const std::string& host : world.hosts) context_.ranks.emplace_back().host = host;
  context_.facts["ranks"] = std::to_string(world.size);
}

void Session::introduce() {
  const Hardware hardware = machine_->space->hardware();
  const std::string nvml_driver = machine_->runner.nvml().driver_version();
  context_.facts.insert(
      {{"kokkos_version", kokkos_version()},
       {"kokkos_configuration", kokkos_configuration()},
       {"gpu", hardware.gpu},
       {"driver", nvml_driver.empty() ? hardware.driver : nvml_driver + ", " + hardware.driver},
       {"threads", std::to_string(host_threads())}});
  me_ = {settings_.node, hardware.gpu,    hardware.uuid, machine_->device.value_or(-1),
         gpu_count(),    hardware.model()};
  take(world_->gather(encode({me_, {}})));
  if (world_->rank != 0) return;
  warn_of_shared_gpus(context_);
  fmt::print(out_, "restride {}, Kokkos {}, {}{}, {} cache{}\n\n", version, kokkos_version(),
             me_.model, me_.gpu.empty() ? "" : " (" + context_.facts["driver"] + ")",
             context_.facts["cache"],
             world_->size > 1 ? fmt::format("; the slowest of {} ranks", world_->size) : "");
}

bool Session::is_slow(Rows rows) const {
  Context alone{context_.facts, {me_}};
  for (Row& row : rows) row.rank = 0;
  agenda_.mark(alone, rows);
  return std::any_of(rows.begin(), rows.end(), [](auto& row) { return !row.shortfall.empty(); });
}

Rows Session::run_job(const Job& job, const std::function<void(const std::string&)>& show) {
  const auto starting = [&](const std::string& implementation) {
    if (!implementation.empty()) show(implementation);
    return stop_asked == 0;
  };
  Rows mine = machine_->runner.run(job, starting);
  for (int attempt = 0; attempt < agenda_.retries; ++attempt) {
    // A wrong result stands, however the next attempt would go.
    const bool again = !any_wrong(mine) && is_slow(mine);
    if (!world_->any(again)) break;
    Rows retried = machine_->runner.run(job, starting);
    if (again || any_wrong(retried)) mine = std::move(retried);
    for (Row& row : mine) row.counters["retries"] = attempt + 1;
  }
  return mine;
}

/// Keeps what the ranks report, and returns their new rows.
Rows Session::take(const World::Texts& messages) {
  Rows fresh;
  for (std::size_t rank = 0; rank < messages.size(); ++rank) {
    if (messages[rank].empty()) continue;
    const Report report = decode_report(messages[rank]);
    context_.ranks[rank] = report.who;
    fresh.insert(fresh.end(), report.rows.begin(), report.rows.end());
  }
  rows_.insert(rows_.end(), fresh.begin(), fresh.end());
  // From its start, a check's file names the nodes that it would leave unchecked.
  if (!rows_.empty() || settings_.gives_verdict) recorder_.save(context_, rows_);
  return fresh;
}

/// Returns whether the run was interrupted.
bool Session::measure() {
  std::vector<Job> jobs;
  std::vector<std::string> columns;
  watchdog_.watch("starting up", [&] {
    machine_ = new Machine(*world_, settings_);
    jobs = agenda_.jobs();
    columns = machine_->runner.columns(jobs);
    introduce();
  });
  catch_interruptions();

  std::vector<std::string> names(jobs.size());
  std::transform(jobs.begin(), jobs.end(), names.begin(),
                 [](const Job& job) { return job.work.name; });
  Console console(out_, agenda_.kind, names, columns,
                  {settings_.explain, machine_->runner.has_floors()});
  run_registered(jobs, settings_.filter, [&](std::size_t index) {
    if (world_->any(stop_asked != 0)) return false;
    in_exchange_ = world_->size > 1 && jobs[index].operation() == exchange_operation;
    Rows mine;
    watchdog_.watch(jobs[index].operation() + "/" + names[index], [&] {
      mine = run_job(jobs[index], [&](const std::string& implementation) {
        if (world_->rank == 0 && !settings_.brief)
          console.show_progress(index, names[index] + " " + implementation);
      });
    });
    const Rows all = take(world_->gather(encode({me_, mine})));
    if (world_->rank == 0) console.print_case(index, context_, all);
    return true;
  });
  // A GPU that hangs as it is let go must do so before the verdict.
  watchdog_.watch("shutting down", [&] { delete std::exchange(machine_, nullptr); });
  return world_->any(stop_asked != 0);
}

ExitCode Session::run() {
  try {
    const bool interrupted = measure();
    return static_cast<ExitCode>(world_->finish([&] {
      const ExitCode code = conclude(interrupted);
      if (!world_->lost.empty()) end_job(code);
      return code;
    }));
  } catch (const UsageError& error) {
    if (context_.verdict.empty() && (settings_.gives_verdict || !rows_.empty())) {
      context_.verdict = verdict_of(exit_failed);
      context_.reason = error.what();
      recorder_.finish(context_, rows_, false);
    }
    throw;
  } catch (const RankLost&) {
    if (world_->rank != 0) throw;
    end_job(conclude(false));
  } catch (const std::exception& error) {
    if (!context_.verdict.empty() || std::ferror(stdout) != 0) throw;
    give_up(error.what());
  }
}

/// For a rank that has faulted or hung. The watchdog's thread may call it.
void Session::give_up(const std::string& reason) {
  const auto complain = [&](const std::string& message) {
    fmt::print(stderr, "restride-bench: {}{}\n",
               world_->size > 1 ? fmt::format("rank {} on {}: ", world_->rank, settings_.node) : "",
               one_line(message, 600));
  };
  try {
    if (in_exchange_) {
      // All are inside MPI's own calls, so none can ask who is missing.
      complain(reason + (is_watchdog ? "; a rank that prints no such line has stopped" : ""));
      context_.verdict = verdict_of(exit_failed);
      context_.reason = reason;
      if (!rows_.empty()) recorder_.finish(context_, rows_, false);
      std::this_thread::sleep_for(std::chrono::seconds(2));
      end_job(exit_cannot_run);
    }
    if (world_->rank != 0) world_->leave(reason);
    world_->lost[0] = reason;
    if (settings_.gives_verdict) world_->serve([&](const World::Texts& texts) { take(texts); });
    end_job(conclude(false));
  } catch (const std::exception& error) {
    complain(reason + "; then " + error.what());
    end_job(settings_.gives_verdict ? exit_failed : exit_cannot_run);
  }
}

void Session::end_job(int code) const {
  std::fflush(stdout);
  world_->abort(code);
  std::_Exit(code);
}

void Session::judge() {
  for (const auto& [rank, why] : world_->lost) {
    context_.ranks.at(rank).fault = one_line(why, 600);
    fmt::print(stderr, "restride-bench: {}{}\n", who_is(context_, rank),
               context_.ranks[rank].fault);
  }
  if (agenda_.mark) agenda_.mark(context_, rows_);
  judge_ranks(context_, rows_, settings_.rank_tolerance);
}

ExitCode Session::conclude(bool interrupted) {
  const bool wrong = any_wrong(rows_);
  const bool whole = world_->lost.empty();
  if (!wrong && whole) require_accepted(rows_);
  if (whole || !rows_.empty()) print_tally(out_, rows_);
  judge();
  ExitCode code = exit_interrupted;
  if (interrupted) {
    fmt::print(stderr, "interrupted\n");
  } else {
    if (world_->size > 1) print_ranks(out_, context_, rows_);
    code =
        whole || settings_.gives_verdict ? agenda_.verdict(out_, context_, rows_) : exit_cannot_run;
  }
  if (wrong) code = exit_failed;
  context_.verdict = verdict_of(code);
  if (code == exit_failed || code == exit_cannot_run) context_.reason = worst_reason(context_);
  if (!rows_.empty() || settings_.gives_verdict || (!whole && world_->size > 1))
    recorder_.finish(context_, rows_, whole && !wrong && !interrupted && has_timing(rows_));
  if (settings_.brief)
    fmt::print("{}{}{}\n", context_.verdict, context_.reason.empty() ? "" : ": ", context_.reason);
  if (!settings_.score.empty() && whole && !interrupted) {
    const auto figure = score(rows_, settings_.score);
    if (!figure) throw UsageError("--score: no case ran with both restride and " + settings_.score);
    fmt::print("{:.6g}\n", *figure);
  }
  return code;
}

}  // namespace restride::bench
