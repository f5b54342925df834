#include "measure/implementations.hpp"

#include <algorithm>
#include <memory>

#include <restride/workspace.hpp>

#include "kokkos/library.hpp"
#include "kokkos/rivals.hpp"

namespace restride::bench {
namespace {

bool is_add(const Job& job) { return job.work.operation == Operation::add; }

bool times_bandwidth(const Job& job, Place /*place*/) {
  return job.quantity == Quantity::bandwidth;
}

bool is_fill(const Job& job, Place /*place*/) { return job.work.operation == Operation::fill; }

/// A fill has no `Plan`.
bool times_plans(const Job& job, Place place) {
  return times_bandwidth(job, place) && !is_fill(job, place);
}

bool times_calls(const Job& job, Place /*place*/) { return job.quantity == Quantity::call_time; }

bool loops_serve(const Job& job) {
  return is_ordinary(job) && (!is_add(job) || loops_can_add(job.work.dst().dtype));
}

Plan plan_for(const Trial& trial, const Options& options) {
  return plan_call(trial.space().place(), trial.operands(), options);
}

Contender one_shot(const Trial& trial, const Options& options) {
  return {one_shot_call(trial.space().place(), trial.operands(), options),
          trial.operands().value ? "" : to_string(plan_for(trial, options))};
}

Contender planned(const Trial& trial, const Plan& plan) {
  return {planned_call(trial.space().place(), trial.operands(), plan), to_string(plan)};
}

Contender with_workspace(const Job& job, const Trial& trial) {
  const auto workspace = std::make_shared<Workspace>();
  Options options = job.options;
  options.workspace = workspace.get();
  Contender contender = one_shot(trial, options);
  contender.task = [workspace, call = contender.task] { call(); };
  return contender;
}

Contender plain_memcpy(const Job& /*job*/, const Trial& trial) {
  const Operands bytes = trial.plain_copy();
  const Task task = [&space = trial.space(), bytes] {
    space.copy(static_cast<std::byte*>(bytes.dst.data), static_cast<std::byte*>(bytes.src.data),
               bytes.dst.extents[0]);
  };
  return {task, {}, Expect::bytes};
}

Contender plain_memset(const Job& /*job*/, const Trial& trial) {
  const Task task = [&space = trial.space(), bytes = trial.plain_copy().dst] {
    space.set(static_cast<std::byte*>(bytes.data), memset_byte, bytes.extents[0]);
  };
  return {task, {}, Expect::bytes};
}

/// The cheapest Kokkos kernel that moves as many bytes as the case.
Contender bare_launch(const Job& /*job*/, const Trial& trial) {
  Operands words = trial.plain_copy();
  for (Array* array : {&words.dst, &words.src}) {
    while (array->element_size < 4 && array->extents[0] % 2 == 0) {
      array->element_size *= 2;
      array->extents[0] /= 2;
    }
  }
  return {plain_loop(trial.space().place(), words), {}, Expect::bytes};
}

template <Task (*Call)(Place, const Operands&)>
Contender rival(const Job& /*job*/, const Trial& trial) {
  return {Call(trial.space().place(), trial.operands())};
}

std::vector<Implementation> library_implementations() {
  std::vector<Implementation> list{
      {"restride", [](const Job&, Place) { return true; },
       [](const Job& job, const Trial& trial) { return one_shot(trial, job.options); }},
      {"restride_gather", [](const Job& job, Place) { return is_ordinary(job) && is_add(job); },
       [](const Job& job, const Trial& trial) {
         return one_shot(trial, {.access = Access::gather,
                                 .teams = job.options.teams,
                                 .team_size = job.options.team_size});
       }},
      {"restride_workspace", [](const Job& job, Place) { return job.work.crosses_spaces(); },
       with_workspace},
      {"restride_planned", times_calls,
       [](const Job& job, const Trial& trial) {
         return planned(trial, plan_for(trial, job.options));
       }},
      {"restride_first",
       [](const Job& job, Place place) {
         return times_calls(job, place) && has_fresh_shapes(job.work.operands().dst);
       },
       [](const Job& job, const Trial& trial) {
         return Contender{first_calls(trial.space().place(), trial.operands(), job.options)};
       }},
      {"restride_tuned", times_plans,
       [](const Job& job, const Trial& trial) {
         return planned(trial, tune_call(trial.space().place(), trial.operands(),
                                         plan_for(trial, job.options)));
       },
       false}};
  for (Implementation& implementation : list) implementation.ours = true;
  return list;
}

std::vector<Implementation> kokkos_implementations() {
  std::vector<Implementation> list{
      {"kokkos",
       [](const Job& job, Place) {
         return job.grid && loops_serve(job) && is_flat(job.work.operands());
       },
       [](const Job& job, const Trial& trial) {
         return Contender{grid_stride_loop(trial.space().place(), trial.operands(), *job.grid)};
       }},
      {"deep_copy",
       [](const Job& job, Place place) {
         return is_ordinary(job) && !is_add(job) && is_subviews(job.work) &&
                has_deep_copy(place, job.work.operands().dst);
       },
       rival<deep_copy_call>},
      {"loop", [](const Job& job, Place) { return loops_serve(job); }, rival<plain_loop>}};
#ifdef RESTRIDE_BENCH_HAS_KOKKOS_KERNELS
  list.push_back({"kokkos_kernels",
                  [](const Job& job, Place) {
                    const Dtype dtype = job.work.dst().dtype;
                    return is_ordinary(job) && is_add(job) && is_flat(job.work.operands()) &&
                           (dtype == Dtype::f32 || dtype == Dtype::f64);
                  },
                  rival<blas_update>});
#endif
  return list;
}

}  // namespace

bool is_ordinary(const Job& job) {
  const Case& work = job.work;
  if (job.quantity != Quantity::bandwidth || work.changes_type() || work.crosses_spaces())
    return false;
  const Operands operands = work.operands();
  return !operands.value && operands.dst.rank <= restride_native::max_rank &&
         !is_scaled_or_conjugated(operands.src) &&
         !(operands.addend && is_scaled_or_conjugated(*operands.addend));
}

bool is_subviews(const Case& work) {
  return std::all_of(work.layouts.begin(), work.layouts.end(), [](const Layout& layout) {
    return layout.given_strides.empty() && layout.flip.empty();
  });
}

const std::vector<Implementation>& implementations() {
  static const std::vector<Implementation> all = [] {
    std::vector<Implementation> list{{"memcpy", times_plans, plain_memcpy},
                                     {"memset", is_fill, plain_memset},
                                     {"launch", times_calls, bare_launch}};
    for (const auto& part :
         {library_implementations(), gpu_implementations(), kokkos_implementations()}) {
      list.insert(list.end(), part.begin(), part.end());
    }
    return list;
  }();
  return all;
}

std::vector<std::string> implementation_names() {
  std::vector<std::string> names;
  for (const Implementation& implementation : implementations())
    names.push_back(implementation.name);
  for (const char* name : {"native", "cub", "cublas", "kokkos_kernels", "calls", "teams", "records",
                           "elements", "alltoallv", "alltoallw", "fftw"}) {
    if (std::find(names.begin(), names.end(), name) == names.end()) names.emplace_back(name);
  }
  return names;
}

std::vector<Implementation> candidate_implementations(const Job& job, const Trial& trial) {
  const std::vector<Plan> plans = plan_for(trial, job.options).candidates();
  std::vector<Implementation> list;
  for (std::size_t i = 1; i < plans.size(); ++i) {
    list.push_back({"candidate_" + std::to_string(i), times_bandwidth,
                    [plan = plans[i]](const Job&, const Trial& on) { return planned(on, plan); },
                    false, true});
  }
  return list;
}

}  // namespace restride::bench
