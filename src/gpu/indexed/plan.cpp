#include "gpu/indexed/plan.hpp"

#include <bit>
#include <span>

namespace restride::detail {
namespace {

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
  words.prefetches = gains_from_prefetch(problem);
  words.spacing = Divisor(own.spacing);
  words.extent = static_cast<int>(problem.axes[own.axis].extent);
}

}  // namespace

bool is_brief(const Problem& problem, const GpuLimits& gpu) {
  return problem.words() <= gpu.wave() &&
         problem.rank <= Indexed::most_digits(Indexed::Variant::brief) &&
         problem.operation.form != Form::general && range_team_size <= gpu.team_size;
}

Indexed plan_indexed(const Problem& problem, const GpuLimits& gpu,
                     const std::optional<ThreadOrder>& order, Grid& grid) {
  Indexed plan;
  plan.threads = 1;
  plan.order = order;
  if (order) {
    if (problem.operation.form != Form::general) plan.variant = Indexed::Variant::ordered;
    follow(plan, problem, *order);
  } else {
    for (int k = 0; k < problem.rank; ++k)
      push(plan, problem.axes[k], {k, static_cast<int>(problem.axes[k].extent), 1}, 0);
    if (is_brief(problem, gpu) && grid.team_size == 0 && grid.teams == 0) {
      plan.variant = Indexed::Variant::brief;
      grid.team_size = range_team_size;
    }
  }
  size_grid(gpu, grid, plan.threads, 1, 256);
  return plan;
}

}  // namespace restride::detail
