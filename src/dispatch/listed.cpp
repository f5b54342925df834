// Runs a call with lists. Their lengths change from call to call and there is nothing to search
// for, so it takes the steps of a `Prepared` each time, and stays out of the table.
#include <vector>

#include <restride/detail/lists.hpp>

#include "core/listed.hpp"
#include "core/overlap.hpp"
#include "core/simplify.hpp"
#include "core/strides.hpp"
#include "core/text.hpp"
#include "core/validate.hpp"
#include "cpu/kernels/takes.hpp"
#include "dispatch/placement.hpp"
#include "dispatch/prepared.hpp"
#include "gpu/device/device.hpp"
#include "gpu/planner/kernels.hpp"
#include "gpu/takes/plan.hpp"

namespace restride::detail {
namespace {

void check_reach(const Executor& exec, const Call& call, const Lists& lists) {
  const Memory beyond = out_of_reach(exec);
  for (int k = 0; k < call.count; ++k) {
    const bool array = call.arrays[k].memory == beyond;
    if (!array && !(lists[k] && lists[k].memory == beyond)) continue;
    fail("a call with a list can't cross between host and device, but ",
         array ? "" : "the list of ", name_of(call, k), " is in ", to_string(beyond),
         " memory and the call runs on the ", exec.on_device() ? "device" : "host");
  }
}

/// A GPU's list is read from a copy on the host.
void check_indices(const Executor& exec, int threads, const Array& whole, const IndexList& list,
                   const char* name, bool unique) {
  Lookup lookup(whole, list);
  std::vector<std::int64_t> copy;
  if (exec.on_device()) {
    copy.resize(list.count);
    const Array there = indices_of(list);
    Array here = there;
    here.data = copy.data();
    here.memory = Memory::host;
    here.read_only = false;
    lookup.stride = here.strides[0] = element_bytes(there);
    lookup.data = static_cast<const std::byte*>(here.data);
    submit(exec, {Verb::copy, 2, {here, there}}, Options{});
    exec.fence();
  }
  check_range(exec, threads, lookup, list.count, name);
  if (unique) check_unique(lookup, list.count, name);
}

}  // namespace

void submit(const Executor& exec, const Call& call, const Lists& lists, const Options& options,
            bool verifies) {
  const KeepsDevice keeps(exec.on_device());
  Call outline = as_listed(call, lists);
  check_shapes(outline);
  check_options(options);
  if (has_overrides({options.kernel, options.access, options.tile}))
    fail("a call with a list takes no kernel, access or tile");
  const Operation operation = operation_of(call);
  if (is_empty(outline.dst())) return;
  check_reach(exec, call, lists);

  // An input whose factor is 0 is not read, and nor is its list.
  Lists read;
  for (int k = 0; k <= operation.inputs; ++k)
    read[operation.operand[k]] = lists[operation.operand[k]];
  if (read == Lists{}) return submit(exec, outline, options);
  check_listed_addresses(call, read, operation);

  const Request request = make_request(exec, call, options);
  const int threads = threads_for(request);
  for (int k = 0; k < call.count && (verifies || !exec.on_device()); ++k) {
    if (!read[k] ||
        (k > dst_operand && read[k] == read[dst_operand] && identical(call.dst(), call.arrays[k])))
      continue;
    check_indices(exec, threads, call.arrays[k], read[k], name_of(call, k),
                  verifies && k == dst_operand);
  }
  if (moves_nothing(call, operation)) return;

  const Records records = records_of(call, read, operation);
  const Arguments arguments = arguments_of(call, operation);
  if (exec.on_device()) exec.kernels().warm_up(exec);
  const auto move = [&](const Problem& record) {
    const Pointers pointers = pointers_of(record, arguments.data);
    if (!exec.on_device())
      return take_on_cpu(exec, threads, record, records, pointers, arguments.scalars);
    const auto launch = [&](const Grid& grid, const Takes& plan) {
      exec.kernels().launch_takes({exec, record, grid, pointers, arguments.scalars}, records, plan);
    };
    plan_takes(record, records, request, std::ref(launch));
  };
  for_each_part_of_record(outline, read, records, operation, Takes::max_record_words,
                          std::ref(move));
}

}  // namespace restride::detail
