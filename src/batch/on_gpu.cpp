#include "batch/on_gpu.hpp"

#include <algorithm>
#include <map>
#include <typeindex>
#include <utility>

#include "core/text.hpp"
#include "gpu/device/memory.hpp"
#include "gpu/planner/kernels.hpp"
#include "ops/operations.hpp"

namespace restride::detail {
namespace {

/// A group is done by one launch, so if its adds differ they all take the general form.
enum Role { unordered, ordered, in_general, roles };

std::vector<Role> roles_of(const Entries& entries, std::span<const int> groups) {
  const auto operation = [&](std::size_t k) {
    return entries.kinds[entries.list[k].kind].problem.operation;
  };
  std::vector<bool> mixed(groups.size());
  for (std::size_t k = 0; k < groups.size(); ++k) {
    if (groups[k] != no_group && operation(k) != operation(groups[k])) mixed[groups[k]] = true;
  }
  std::vector<Role> found(groups.size(), unordered);
  for (std::size_t k = 0; k < groups.size(); ++k) {
    if (groups[k] != no_group) found[k] = mixed[groups[k]] ? in_general : ordered;
  }
  return found;
}

class TableBuilder {
 public:
  TableBuilder(const Entries& entries, const Request& request,
               std::vector<GpuBatch::Launch>& launches)
      : request_(request), launches_(launches), made_(entries, roles) {}

  void add(const Entry& entry, int group, Role role) {
    const auto [first, end] =
        made_.get(entry, role, shapes_, [&](const Kind& kind) { add_shapes(kind, role); });
    for (int shape = first; shape < end; ++shape) {
      placed_[records_[shape].launch].push_back(place(entry, group, shapes_, shape));
    }
  }

  std::vector<std::byte> finish() && {
    for (std::size_t k = 0; k < launches_.size(); ++k) {
      GpuBatch::Launch& launch = launches_[k];
      Schedule schedule = make_schedule(shapes_, placed_[k], launch.grid.team_size);
      for (Part& part : schedule.parts) part.shape = records_[part.shape].offset / pack_bytes;
      launch.tasks = append_bytes(table_, std::as_bytes(std::span(schedule.tasks)));
      launch.parts = append_bytes(table_, std::as_bytes(std::span(schedule.parts)));
      launch.grid.groups = schedule.leading;
      finish_grid(launch.grid, request_);
    }
    return std::move(table_);
  }

 private:
  void add_shapes(Kind kind, Role role) {
    if (role == in_general) kind.problem.operation.form = Form::general;
    plan_records(kind.problem, kind.scalars, request_, role == unordered, table_,
                 [&](const Problem& piece, const Record& record) {
                   const Kind like{piece, kind.scalars};
                   const auto [at, fresh] =
                       numbers_.try_emplace({record.type, record.tiled}, launches_.size());
                   if (fresh) {
                     launches_.push_back({like, record.tiled, record.grid});
                     placed_.emplace_back();
                   }
                   int& scratch = launches_[at->second].grid.scratch_bytes;
                   scratch = std::max(scratch, record.grid.scratch_bytes);
                   shapes_.push_back({like, record.steps, record.grain, !record.tiled});
                   records_.push_back({record.offset, at->second});
                 });
  }

  struct Stored {
    std::int64_t offset;
    std::size_t launch;
  };

  const Request& request_;
  std::vector<GpuBatch::Launch>& launches_;
  std::map<std::pair<std::type_index, bool>, std::size_t> numbers_;
  std::vector<std::vector<Placed>> placed_;  ///< For each launch.
  ShapesOfKinds made_;
  std::vector<Shape> shapes_;
  std::vector<Stored> records_;  ///< For each shape.
  std::vector<std::byte> table_;
};

}  // namespace

GpuBatch::GpuBatch(const Executor& exec, const Entries& entries, std::span<const int> groups,
                   std::span<const int> skipped, const Request& request, bool any_alignment) {
  const std::vector<Role> roles =
      any_alignment ? std::vector(groups.size(), in_general) : roles_of(entries, groups);
  TableBuilder builder(entries, request, launches_);
  for (int k = 0; k < std::ssize(entries.list); ++k) {
    if (entries.list[k].kind == Entry::nothing ||
        std::binary_search(skipped.begin(), skipped.end(), k))
      continue;
    builder.add(entries.list[k], groups[k], roles[k]);
  }
  const std::vector<std::byte> table = std::move(builder).finish();
  bytes_ = table.size();
  exec.kernels().warm_up(exec);
  if (bytes_ > 0) memory_ = upload(exec, "restride::batch", table);
}

void GpuBatch::run(const Executor& exec, const Shifts& shifts) const {
  const std::byte* const memory = memory_.get();
  share_with_graph(exec, memory_);
  for (const auto& [like, tiled, grid, tasks, parts] : launches_) {
    const Pointers unused{};
    const Work work{exec, like.problem, grid, unused, like.scalars};
    const Table table{reinterpret_cast<const Task*>(memory + tasks),
                      reinterpret_cast<const Part*>(memory + parts), memory,
                      static_cast<std::int64_t>(bytes_), shifts};
    exec.kernels().launch_table(work, table, tiled);
  }
}

std::string GpuBatch::describe() const {
  std::string line;
  for (const Launch& launch : launches_) {
    const Problem& problem = launch.like.problem;
    line +=
        text(line.empty() ? "" : "; then ", launch.tiled ? "tiled: " : "indexed: ",
             problem.moves_bits() && !launch.tiled ? "words"
                                                   : to_string(problem.operation, problem.dst_word),
             ", ", launch.grid.groups, " tasks on teams of ", launch.grid.team_size);
  }
  return line;
}

}  // namespace restride::detail
