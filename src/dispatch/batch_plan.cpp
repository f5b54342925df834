#include <restride/batch_plan.hpp>

#include <algorithm>
#include <iomanip>
#include <optional>
#include <ostream>
#include <utility>

#include "batch/on_cpu.hpp"
#include "batch/on_gpu.hpp"
#include "core/simplify.hpp"
#include "core/text.hpp"
#include "core/validate.hpp"
#include "dispatch/launch.hpp"
#include "dispatch/placement.hpp"
#include "gpu/common/cost.hpp"
#include "gpu/device/device.hpp"

namespace restride {
namespace detail {

struct BatchPlanData {
  /// An entry that has launches of its own.
  struct Alone {
    Launches launches;
    Arguments arguments;
    std::array<std::uint8_t, max_operands> moves;
  };

  Request request;
  std::size_t entries;
  Holdings holdings;
  Parameters parameters;
  std::optional<CpuBatch> on_cpu = {};
  std::optional<GpuBatch> on_gpu = {};
  std::vector<Alone> alone = {};
  /// Every entry again, for arguments that are aligned otherwise than their parameters.
  std::optional<GpuBatch> on_gpu_unaligned = {};
};

namespace {

void check_batch_options(const Executor& exec, const Options& options) {
  check_options(options);
  Options rest = options;
  rest.kernel = Kernel::automatic;
  if (has_overrides(rest)) fail("of the options, a batch takes only the kernel");
  if (options.kernel == Kernel::contiguous || options.kernel == Kernel::rows ||
      (options.kernel == Kernel::blocked && exec.on_device())) {
    fail("the ", to_string(options.kernel), " kernel can't run a batch here");
  }
}

void check_reach(const Executor& exec, const Entries& entries) {
  const int entry = entries.first_with(out_of_reach(exec));
  if (entry < 0) return;
  fail("a ", exec.on_device() ? "device" : "host", " execution space can't reach entry ", entry,
       " of the batch, which has an operand in ", to_string(out_of_reach(exec)), " memory");
}

[[noreturn]] void refuse(const Entries& entries, const Conflict& conflict) {
  const auto at = [&](int entry, int operand) {
    const Entry& listed = entries.list[entry];
    const auto label = std::ranges::find(entries.labels, listed.labels[operand],
                                         [](const auto& pair) { return pair.second; });
    return text(label->second > 0 ? text("in ", std::quoted(label->first), " ") : "", "from ",
                static_cast<const void*>(listed.data[operand]));
  };
  fail("entries ", std::min(conflict.writer, conflict.other), " and ",
       std::max(conflict.writer, conflict.other), " of the batch overlap",
       conflict.verdict == Overlap::yes ? "" : " or can't be shown not to", ": entry ",
       conflict.writer, " writes, ", at(conflict.writer, dst_operand), ", what entry ",
       conflict.other, conflict.operand == dst_operand ? " writes" : " reads", ", ",
       at(conflict.other, conflict.operand));
}

/// The few largest entries that a kernel of their own moves faster by more than its launch costs.
std::vector<int> choose_alone(const Entries& entries, std::span<const int> groups) {
  constexpr std::size_t most = 4;
  constexpr std::int64_t least_bytes = 64 << 20;
  const auto problem = [&](int k) -> const Problem& {
    return entries.kinds[entries.list[k].kind].problem;
  };
  std::vector<int> chosen;
  for (int k = 0; k < std::ssize(entries.list); ++k) {
    if (entries.list[k].kind != Entry::nothing && groups[k] == no_group &&
        problem(k).bytes() >= least_bytes && !needs_no_tile(problem(k))) {
      chosen.push_back(k);
    }
  }
  std::stable_sort(chosen.begin(), chosen.end(),
                   [&](int a, int b) { return problem(a).bytes() > problem(b).bytes(); });
  chosen.resize(std::min(most, chosen.size()));
  std::sort(chosen.begin(), chosen.end());
  return chosen;
}

Parameters parameters_of(const Entries& entries) {
  Parameters parameters = entries.parameters;
  if (parameters.size() == 0) return parameters;
  for (const Entry& entry : entries.list) {
    if (entry.kind == Entry::nothing) continue;
    const Problem& problem = entries.kinds[entry.kind].problem;
    const Pointers first = pointers_of(problem, entry.data);
    for (int k = 0; k < problem.operands(); ++k)
      parameters.use(entry.moves[k], {problem, k, first[k]}, k == dst_operand);
  }
  parameters.finish();
  return parameters;
}

}  // namespace

BatchPlan make_plan(const Executor& exec, const BatchList& batch, const Options& options) {
  const KeepsDevice keeps(exec.on_device());
  const Entries& entries = batch.entries();
  check_batch_options(exec, options);
  check_reach(exec, entries);
  const auto [conflict, groups] = find_meetings(entries);
  if (conflict) refuse(entries, *conflict);

  const Request request{
      {.kernel = options.kernel}, exec.on_device(), exec.concurrency(), 1, 1, &exec.gpu()};
  auto data = std::make_shared<BatchPlanData>(
      BatchPlanData{request, batch.size(), entries.holdings, parameters_of(entries)});
  if (!exec.on_device()) {
    data->on_cpu.emplace(entries, groups, request.concurrency);
  } else {
    const auto alone =
        options.kernel == Kernel::automatic ? choose_alone(entries, groups) : std::vector<int>();
    for (const int k : alone) {
      const auto& [problem, scalars] = entries.kinds[entries.list[k].kind];
      data->alone.push_back({plan_launches(problem, request),
                             {entries.list[k].data, scalars},
                             entries.list[k].moves});
    }
    data->on_gpu.emplace(exec, entries, groups, alone, request);
    if (entries.parameters.size() > 0)
      data->on_gpu_unaligned.emplace(exec, entries, groups, std::span<const int>(), request, true);
  }
  return BatchPlan(std::move(data));
}

void submit(const Executor& exec, const BatchPlan& plan, const Shifts& shifts) {
  const BatchPlanData& data = plan.data();
  if (exec.on_device() != data.request.on_device || &exec.gpu() != data.request.gpu) {
    fail("the batch was planned for ", !data.request.on_device ? "a host execution space"
                                       : exec.on_device()      ? "another GPU"
                                                               : "a device execution space");
  }
  for (const bool runs : {false, true}) {
    for (const auto& watcher : data.holdings.watchers) watcher(runs);
  }
  const KeepsDevice keeps(exec.on_device());
  if (data.on_cpu) return data.on_cpu->run(exec, shifts);
  if (shifts.bits % sector_bytes != 0) return data.on_gpu_unaligned->run(exec, shifts);
  data.on_gpu->run(exec, shifts);
  for (const auto& [launches, listed, moves] : data.alone) {
    Arguments arguments = listed;
    for (int k = 0; k < max_operands; ++k) arguments.data[k] += shifts.of[moves[k]];
    enqueue(exec, launches, arguments);
  }
}

void submit(const Executor& exec, const BatchPlan& plan, std::span<const Array> arguments) {
  submit(exec, plan, plan.data().parameters.shifts_for(arguments));
}

void submit(const Executor& exec, const BatchPlan& plan, std::span<const Argument> arguments) {
  const Parameters& parameters = plan.data().parameters;
  submit(exec, plan, parameters.shifts_for(arguments));
  for (int k = 0; k < parameters.size(); ++k) {
    if (parameters.is_written(k)) arguments[k].mark_modified(arguments[k].object);
  }
}

}  // namespace detail

int BatchPlan::launches() const {
  int count = data().on_cpu ? data().on_cpu->launches() : data().on_gpu->launches();
  for (const auto& entry : data().alone) count += static_cast<int>(entry.launches.size());
  return count;
}

std::size_t BatchPlan::device_bytes() const {
  return (data().on_gpu ? data().on_gpu->bytes() : 0) +
         (data().on_gpu_unaligned ? data().on_gpu_unaligned->bytes() : 0);
}

std::string to_string(const BatchPlan& plan) {
  const detail::BatchPlanData& data = plan.data();
  std::string line = data.on_cpu ? data.on_cpu->describe() : data.on_gpu->describe();
  for (const auto& entry : data.alone) {
    for (const auto& launch : entry.launches)
      line += (line.empty() ? "" : "; then ") + to_string(launch);
  }
  return detail::text(
      data.entries, data.entries == 1 ? " entry" : " entries",
      plan.device_bytes() > 0 ? detail::text(", ", plan.device_bytes(), " bytes of tables") : "",
      "; ", plan.launches() == 0 ? "nothing to do" : line);
}

std::ostream& operator<<(std::ostream& out, const BatchPlan& plan) {
  return out << to_string(plan);
}

}  // namespace restride
