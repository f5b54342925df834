#include "gpu/indexed/plan.hpp"

#include <bit>
#include <limits>
#include <span>

namespace restride::detail {
namespace {

/// Whether single words should have their sectors in the destination fetched ahead of their stores.
bool gains_from_prefetch(const Problem& problem, const OrdersPolicy& policy) {
  if (problem.span(dst_operand) < policy.prefetched_bytes) return false;
  // A prefetch brings a whole line, but a store only its own sector.
  const AxisRun run = dense_run(problem, dst_operand);
  const bool lone = run.bytes <= problem.alignment(dst_operand, first_axes(run.axes));
  const float sectors = touched_bytes(problem, dst_operand, sector_bytes);
  const float lines = touched_bytes(problem, dst_operand, cache_line_bytes);
  if (lone && sectors < policy.prefetched_of_lines * lines) return false;
  // The whole sectors of a run are fetched in vain, but cost much less than a wait for its ends.
  return partial_share(problem) > policy.prefetched_partial;
}

void push(Indexed& plan, const Axis& axis, const OrderDigit& digit, std::int64_t place) {
  const std::int64_t n = digit.spacing;
  plan.digits.push(digit.count,
                   {n * axis.stride[0], n * axis.stride[1], n * axis.stride[2], n * place});
  plan.threads *= digit.count;
}

void follow(Indexed& plan, const Problem& problem, const ThreadOrder& order) {
  const auto digits = std::span(order.digits).first(order.size);
  const OrderDigit& own = order.own;
  std::array<std::int64_t, max_axes> covered;
  covered.fill(1);
  covered[own.axis] = own.count;
  for (const OrderDigit& digit : digits) covered[digit.axis] *= digit.count;

  Indexed::OwnWords& words = plan.words;
  const auto width = [](std::int64_t count) {
    return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count - 1)));
  };
  int bits = width(covered[own.axis]);
  words.own_field = static_cast<int>((std::int64_t{1} << bits) - 1);
  std::array<std::int64_t, max_axes> place{};
  place[own.axis] = 1;
  for (int axis = 0; axis < problem.rank; ++axis) {
    const std::int64_t extent = problem.axes[axis].extent;
    if (axis == own.axis || covered[axis] == extent) continue;
    const std::int64_t end = std::int64_t{1} << width(covered[axis]);
    place[axis] = std::int64_t{1} << bits;
    words.bias += (end - extent) << bits;
    words.ends |= end << bits;
    bits += width(covered[axis]) + 1;
  }

  for (const OrderDigit& digit : digits)
    push(plan, problem.axes[digit.axis], digit, place[digit.axis]);
  for (int k = 0; k < max_operands && own.count > 1; ++k)
    words.step[k] = static_cast<int>(own.spacing * problem.axes[own.axis].stride[k]);
  words.count = own.count;
  words.spacing = Divisor(own.spacing);
  words.extent = static_cast<int>(problem.axes[own.axis].extent);
}

}  // namespace

bool is_brief(const Problem& problem, const GpuModel& gpu) {
  for (int operand = 0; operand < problem.operands(); ++operand) {
    if (problem.span(operand) > std::numeric_limits<int>::max()) return false;
  }
  return problem.words() <= gpu.limits.wave() &&
         problem.rank <= Indexed::most_digits(Indexed::Variant::brief) &&
         problem.operation.form != Form::general && range_team_size <= gpu.limits.team_size;
}

Indexed plan_indexed(const Problem& problem, const GpuModel& gpu,
                     const std::optional<ThreadOrder>& order, Grid& grid) {
  Indexed plan;
  plan.threads = 1;
  plan.order = order;
  if (order) {
    if (problem.operation.form != Form::general) plan.variant = Indexed::Variant::ordered;
    follow(plan, problem, *order);
    plan.words.prefetches = gains_from_prefetch(problem, gpu.orders);
  } else {
    for (int k = 0; k < problem.rank; ++k)
      push(plan, problem.axes[k], {k, static_cast<int>(problem.axes[k].extent), 1}, 0);
    if (is_brief(problem, gpu) && grid.team_size == 0 && grid.teams == 0) {
      plan.variant = Indexed::Variant::brief;
      grid.team_size = range_team_size;
    }
  }
  size_grid(gpu.limits, grid, plan.threads, 1, gpu.all.team_size);
  return plan;
}

}  // namespace restride::detail
