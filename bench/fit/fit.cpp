#include "fit/fit.hpp"

#include <fmt/format.h>

#include <array>

#include "fit/planning.hpp"
#include "gpu/tiles/search.hpp"
#include "input/random.hpp"
#include "measure/sampling.hpp"

namespace restride::bench {
namespace {

using detail::GpuTuning;

constexpr std::array constants{
    &GpuTuning::src_run_bytes, &GpuTuning::dst_run_bytes,        &GpuTuning::src_cut_bytes,
    &GpuTuning::dst_cut_bytes, &GpuTuning::partial_sector_bytes, &GpuTuning::crowding_bytes,
    &GpuTuning::instructions,  &GpuTuning::bank_cycles,          &GpuTuning::latency,
    &GpuTuning::cache_lines,   &GpuTuning::cache_sectors};

double share_of(const Measured& measured, const std::string& plan) {
  if (const auto found = measured.shares.find(plan); found != measured.shares.end())
    return found->second;
  std::vector<double> all;
  all.reserve(measured.shares.size());
  for (const auto& entry : measured.shares) all.push_back(entry.second);
  return median_of(all);
}

}  // namespace

Ratios shares_under(const std::vector<Measured>& cases, const detail::GpuModel& model) {
  Ratios shares;
  for (const Measured& measured : cases) {
    shares.add(measured.work.name, share_of(measured, plan_text(measured.work, model)));
  }
  return shares;
}

detail::GpuModel fitted(const std::vector<Measured>& cases, detail::GpuModel model) {
  // A smaller gain would be fitted to noise.
  constexpr double least_gain = 1.0002;
  double best = shares_under(cases, model).geometric_mean();
  for (bool gained = true; gained;) {
    gained = false;
    for (const auto constant : constants) {
      const float start = model.tuning.*constant;
      for (const float factor : {0.9F, 1.1F, 0.75F, 1.3F, 0.5F, 2.F}) {
        detail::GpuModel trial = model;
        // With the digits that are printed, so that the line and its stamp agree.
        trial.tuning.*constant = std::stof(fmt::format("{:.2e}", start * factor));
        const double mean = shares_under(cases, trial).geometric_mean();
        if (mean < best * least_gain) continue;
        best = mean;
        model = trial;
        gained = true;
      }
    }
  }
  return model;
}

float stamp_of(const GpuTuning& tuning) {
  const detail::GpuModel gpu{detail::reference_gpu().limits, tuning};
  constexpr int count = 40;
  Ratios costs;
  for (const auto& cases : {random_copies(count, 1), random_strided(Operation::copy, count, 1),
                            random_strided(Operation::add, count, 1)}) {
    for (const Case& work : cases) {
      const detail::Problem problem = problem_of(work);
      if (suits_rows(problem)) costs.add(work.name, rows_cost(problem, gpu));
      for (const auto& ranked : cheapest_orders(problem, gpu, 1)) costs.add(work.name, ranked.cost);
      if (const auto chains = find_chains(problem)) {
        for (const auto& ranked : shortlist(problem, *chains, {gpu, {}}, 1))
          costs.add(work.name, ranked.cost);
      } else if (suits_bricks(problem)) {
        costs.add(work.name, cheapest_bricks(problem, {gpu, {}}).front().cost);
      }
    }
  }
  return static_cast<float>(costs.geometric_mean());
}

std::string to_source(const GpuTuning& tuning) {
  std::string line = fmt::format("GpuTuning{{\"{}\"", tuning.gpu);
  for (const auto constant : constants) line += fmt::format(", {:.2e}F", tuning.*constant);
  return line + fmt::format(", {:.5f}F}},", tuning.stamp);
}

}  // namespace restride::bench
