#include "run/runner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <restride/error.hpp>

#include "errors.hpp"
#include "input/sectors.hpp"
#include "measure/floor.hpp"
#include "measure/measure.hpp"
#include "results/figures.hpp"

namespace restride::bench {
namespace {

constexpr const char* wait_implementation = "native";
constexpr const char* memory_implementation = "patterns";
constexpr double tolerable_preemption = 0.1;

/// Whether it is one call within the space's own memory, timed for its bandwidth.
bool is_local(const Job& job) {
  return job.quantity == Quantity::bandwidth && job.has_case() && !job.work.crosses_spaces();
}

}  // namespace

Runner::Runner(World& world, Space& space, const RunSettings& settings)
    : world_(&world),
      space_(&space),
      settings_(&settings),
      nvml_(space.hardware().pci_bus_id),
      nominal_gb_per_s_(settings.nominal_gb_per_s ? settings.nominal_gb_per_s
                                                  : space.hardware().nominal_gb_per_s) {}

bool Runner::wants(const std::string& name, bool by_default) const {
  const auto& wanted = settings_->implementations;
  const bool scored = !settings_->score.empty() && (name == settings_->score || name == "restride");
  const bool listed =
      wanted.empty() ? by_default : std::find(wanted.begin(), wanted.end(), name) != wanted.end();
  return listed || scored || (settings_->tune && name == "restride_tuned");
}

bool Runner::picks(const Implementation& implementation, const Job& job) const {
  return wants(implementation.name, implementation.by_default) &&
         implementation.applies(job, space_->place());
}

std::vector<std::string> Runner::columns(const std::vector<Job>& jobs) const {
  if (jobs.front().quantity == Quantity::wait_time) return {wait_implementation};
  std::vector<std::string> names;
  for (const Implementation& implementation : implementations()) {
    const auto runs = [&](const Job& job) { return job.has_case() && picks(implementation, job); };
    if (std::any_of(jobs.begin(), jobs.end(), runs)) names.push_back(implementation.name);
  }
  const auto has = [&](const std::string& name) { return std::ranges::count(names, name) > 0; };
  for (const Job& job : jobs) {
    if (!job.workload) continue;
    for (const std::string& name : job.workload->implementations) {
      if (wants(name, true) && !has(name)) names.push_back(name);
    }
  }
  if (names.empty()) throw UsageError("no implementation of --impl applies to these cases here");
  if (!settings_->score.empty() && !has(settings_->score)) {
    throw UsageError(
        fmt::format("--score: {} applies to none of these cases here", settings_->score));
  }
  return names;
}

bool Runner::has_floors() const {
  return space_->place() == Place::device && !settings_->sampling.hot;
}

std::vector<Implementation> Runner::contenders(const Job& job, const Trial& trial) const {
  std::vector<Implementation> list = implementations();
  std::erase_if(list, [&](const Implementation& each) { return !picks(each, job); });
  if (!settings_->candidates || job.work.operation == Operation::fill) return list;
  try {
    const auto candidates = candidate_implementations(job, trial);
    list.insert(list.end(), candidates.begin(), candidates.end());
  } catch (const Error&) {
    // There is no plan to have candidates. restride's own row gives the reason.
    return list;
  }
  return list;
}

std::unique_ptr<Arena> Runner::prepare(const Job& job, std::vector<Entrant>& entrants) const {
  if (job.workload) {
    std::unique_ptr<Scene> scene = job.workload->set_up(*space_, settings_->seed);
    for (const std::string& name : job.workload->implementations) {
      if (!wants(name, true)) continue;
      entrants.push_back({name, [name, on = scene.get()] { return on->prepare(name); },
                          name == "restride" || name == "calls"});
    }
    return scene;
  }
  if (job.work.crosses_spaces() && space_->place() == Place::host) {
    throw Skip("a copy between host and device needs a GPU");
  }
  if (job.grid && job.grid->threads > max_team_size) {
    throw Skip(
        fmt::format("a block has at most {} threads, not {}", max_team_size, job.grid->threads));
  }
  auto trial = std::make_unique<Trial>(*space_, job.work, settings_->seed);
  for (const Implementation& each : contenders(job, *trial)) {
    entrants.push_back({each.name,
                        [&job, make = each.prepare, on = trial.get()] { return make(job, *on); },
                        each.ours});
  }
  return trial;
}

Rows Runner::run(const Job& job, const std::function<bool(const std::string&)>& starting) {
  if (has_floors() && is_local(job) && !copy_rate_) copy_rate_ = measure_copy_rate(*space_);
  Rows rows;
  std::unique_ptr<Arena> arena;
  std::vector<Entrant> list;
  if (job.quantity == Quantity::wait_time) {
    rows.push_back(run_wait(job));
  } else if (job.quantity == Quantity::memory) {
    starting(memory_implementation);
    rows.push_back(run_memory_test(job, [&] { return starting({}); }));
  } else {
    try {
      arena = prepare(job, list);
    } catch (const Skip& reason) {
      rows.emplace_back(blank_row(job, "")).skipped = reason.what();
    }
  }
  // The ranks start each implementation together, and one that has skipped the case keeps step.
  for (std::size_t i = 0;; ++i) {
    if (world_->any(i < list.size() && !starting(list[i].name))) break;
    if (!world_->any(i < list.size())) break;
    if (i < list.size()) rows.push_back(measure(job, *arena, list[i], settings_->sampling));
  }
  annotate(job, rows);
  return rows;
}

Row Runner::run_memory_test(const Job& job, const std::function<bool()>& going) {
  Row row = blank_row(job, memory_implementation);
  row.description = "random words and their inverses, written and verified";
  try {
    test_memory(row, *space_, space_->claim_free_memory(), nvml_, settings_->memory_test, going);
  } catch (const Skip& reason) {
    row.skipped = reason.what();
  }
  return row;
}

Row Runner::run_wait(const Job& job) {
  if (!timer_offset_) {
    // Every point depends on this one figure, so it gets more samples than they do.
    Sampling thorough = settings_->sampling;
    thorough.min_samples = std::max(thorough.min_samples, 100);
    timer_offset_ = time_wait(*space_, 0, thorough).median;
  }
  Row row = blank_row(job, wait_implementation);
  row.timing = time_wait(*space_, job.wait_seconds, settings_->sampling);
  row.counters = {{"asked_us", job.wait_seconds * 1e6}, {"offset_us", *timer_offset_ * 1e6}};
  return row;
}

void Runner::annotate(const Job& job, Rows& rows) const {
  if (rows.empty()) return;
  const Nvml::Reading reading = nvml_.read();
  const Row* plain = slowest(rows, rows.front().baseline());
  const double rate = is_local(job) ? copy_rate_.value_or(0) : 0;
  const std::int64_t sectors = rate > 0 ? sector_bytes(job.work) : 0;
  for (Row& row : rows) {
    row.rank = world_->rank;
    if (!row.timed()) continue;
    if (plain != nullptr) row.of_memcpy = plain->timing.median / row.timing.median;
    if (rate > 0 && row.implementation != row.baseline()) {
      row.counters.insert({{floor_counter, floor_seconds(sectors, rate) / row.timing.median},
                           {"sector_MB", static_cast<double>(sectors) / 1e6},
                           {"floor_GB_per_s", rate / 1e9}});
    }
    row.counters.insert(reading.counters.begin(), reading.counters.end());
    if (job.has_case() && job.work.crosses_spaces()) row.counters[link_counter] = 1;
    if (nominal_gb_per_s_ && is_local(job)) row.counters[nominal_counter] = *nominal_gb_per_s_;
    if (row.timing.preempted > tolerable_preemption) row.taint = "the CPU was busy with other work";
    // The other ranks open this GPU to copy to it.
    if (!reading.taint.empty() && row.operation != peer_operation)
      row.taint = "the GPU was " + reading.taint;
  }
}

}  // namespace restride::bench
