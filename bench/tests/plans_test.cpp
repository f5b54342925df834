// For each case of the shipped suites, the family that each machine takes and a bound on its
// estimated cost. A planner may change any plan within those. To record what lies outside them, run
// this test with RESTRIDE_RECORD_PLANS=1.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>
#include <string>

#include "cpu/plan/tiling.hpp"
#include "fit/planning.hpp"
#include "gpu/tiles/cost.hpp"
#include "input/suites.hpp"

namespace restride::bench {
namespace {

using detail::cpu::Isa;

struct Outline {
  std::string family;
  double cost = 0;  ///< Zero for a plan that is chosen without an estimate.
};

double cost_of(const detail::Problem& problem, const detail::GpuPlan& plan) {
  const detail::GpuModel& gpu = detail::reference_gpu();
  if (std::holds_alternative<detail::Rows>(plan.family)) return rows_cost(problem, gpu);
  if (std::holds_alternative<detail::Bricks>(plan.family))
    return cheapest_bricks(problem, {gpu, {}}).front().cost;
  if (const auto* tiling = std::get_if<detail::Tiling>(&plan.family))
    return tiled_cost(problem, gpu, tiling->shape, guess_bank_use(tiling->shape));
  const auto* indexed = std::get_if<detail::Indexed>(&plan.family);
  if (indexed == nullptr || !indexed->order) return 0;
  const std::string chosen = to_string(*indexed->order);
  for (const auto& [cost, order] : cheapest_orders(problem, gpu, 100)) {
    if (to_string(order) == chosen) return cost;
  }
  return 0;
}

/// Of the first launch: on an H100, and on two CPU threads with each instruction set.
std::vector<Outline> outlines_of(const Case& work) {
  constexpr std::array families{"contiguous", "rows", "tiles", "squares", "bricks", "indexed"};
  constexpr std::array walks{"runs", "strided", "cells", "tiles"};
  const detail::Launch launch = first_launch(work, detail::reference_gpu());
  const detail::Problem& problem = launch.problem;
  const detail::GpuPlan plan = launch.on_gpu.value_or(detail::GpuPlan{});
  std::vector<Outline> all{{families.at(plan.family.index()), cost_of(problem, plan)}};
  for (const Isa isa : {Isa::portable, Isa::avx2, Isa::avx512}) {
    const auto blocking = plan_blocking(problem, 2, {}, 1, reference_cpu(isa));
    const bool tiles = blocking.walk == detail::cpu::Walk::tiles;
    all.push_back({walks.at(static_cast<std::size_t>(blocking.walk)),
                   tiles ? detail::cpu::cycles_per_line(problem, blocking) : 0});
  }
  return all;
}

TEST(RecordedPlans, KeepTheirFamiliesAndStayWithinTheirCosts) {
  constexpr std::array machines{"H100", "portable", "AVX2", "AVX-512"};
  constexpr double margin = 1.1;
  const std::string path = PLANS_FOLDER "/bounds.txt";
  const bool recording = std::getenv("RESTRIDE_RECORD_PLANS") != nullptr;
  std::map<std::string, std::string> recorded;
  std::ifstream file(path);
  for (std::string name; file >> name;) std::getline(file, recorded[name]);

  std::string lines = fmt::format("case {} bound\n", fmt::join(machines, " bound "));
  for (const Suite& suite : all_suites()) {
    // The generated suites would be most of the file, and a fill has no plan to show.
    if (suite.generate != nullptr || suite.operation() == Operation::fill) continue;
    for (const Case& work : suite.cases()) {
      if (work.crosses_spaces()) continue;
      const std::string name = fmt::format("{}/{}", suite.name, work.name);
      std::istringstream line(recorded[name]);
      lines += name;
      for (int k = 0; const auto& [family, cost] : outlines_of(work)) {
        Outline bound;
        line >> bound.family >> bound.cost;
        const bool holds = family == bound.family && cost <= bound.cost;
        EXPECT_TRUE(holds || recording)
            << name << " on " << machines.at(k) << ": " << family << ' ' << cost << ", but "
            << bound.family << ' ' << bound.cost << " is recorded";
        lines += fmt::format(" {} {:.3g}", family, holds ? bound.cost : margin * cost);
        ++k;
      }
      lines += '\n';
    }
  }
  if (recording) std::ofstream(path) << lines;
}

}  // namespace
}  // namespace restride::bench
