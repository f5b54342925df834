#include "gpu/planner/planner.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <sstream>

#include "core/text.hpp"
#include "gpu/tiles/search.hpp"

namespace restride::detail {
namespace {

constexpr std::size_t max_tiled_candidates = 24;
constexpr std::size_t max_order_candidates = 8;

constexpr float never = std::numeric_limits<float>::infinity();

class Planner {
 public:
  Planner(const Problem& problem, const Request& request)
      : problem_(problem), request_(request), options_(request.options) {}

  [[nodiscard]] GpuPlan choose() const {
    if (can_use(Kernel::contiguous)) return with_grid(plan_contiguous);
    // With a word for each thread, any kernel ends within a launch's latency: a search can only
    // lose.
    if (can_use(Kernel::indexed) && is_brief(problem_, gpu_)) {
      const bool shaped_by_caller = options_.teams > 0 || options_.team_size > 0;
      return with_grid(plan_indexed, shaped_by_caller ? best_order().choice : std::nullopt);
    }
    const float rows = can_use(Kernel::rows) ? rows_cost(problem_, gpu_) : never;
    if (rows <= good_enough()) return with_grid(plan_rows);

    const auto chains = allows(Kernel::tiled) ? find_chains(problem_) : std::nullopt;
    if (const auto plan = chains ? squares(*chains) : std::nullopt) return *plan;
    const auto [gathered, order] = best_order();
    const float least = std::min(rows, gathered);
    if (chains && least > good_enough() && !(can_use(Kernel::indexed) && needs_no_tile(problem_))) {
      const auto shape = cheapest_shape(problem_, *chains, tile_limits(), least, request_.hasty);
      if (shape) return with_grid(make_tiling, *chains, *shape);
    }
    if (!chains && can_use_bricks() && least > good_enough()) {
      const auto ranked = cheapest_bricks(problem_, tile_limits());
      if (ranked.front().cost < least) return with_grid(plan_bricks, ranked.front().choice);
    }
    if (least == never) refuse(chains.has_value());
    return rows <= gathered ? with_grid(plan_rows) : with_grid(plan_indexed, order);
  }

  [[nodiscard]] std::vector<GpuPlan> candidates() const {
    std::vector<GpuPlan> plans;
    if (can_use(Kernel::contiguous)) plans.push_back(with_grid(plan_contiguous));
    if (can_use(Kernel::rows)) plans.push_back(with_grid(plan_rows));
    if (const auto chains = allows(Kernel::tiled) ? find_chains(problem_) : std::nullopt) {
      if (const auto plan = squares(*chains)) plans.push_back(*plan);
      for (const TileShape& shape :
           likely_shapes(problem_, *chains, tile_limits(), max_tiled_candidates)) {
        plans.push_back(with_grid(make_tiling, *chains, shape));
      }
    } else if (can_use_bricks()) {
      for (const Ranked<BrickShape>& ranked : cheapest_bricks(problem_, tile_limits()))
        plans.push_back(with_grid(plan_bricks, ranked.choice));
    }
    if (!can_use(Kernel::indexed)) return plans;
    const auto orders = cheapest_orders(problem_, gpu_, max_order_candidates);
    for (const Ranked<ThreadOrder>& ranked : orders)
      plans.push_back(with_grid(plan_indexed, ranked.choice));
    if (orders.empty() || is_brief(problem_, gpu_))
      plans.push_back(with_grid(plan_indexed, std::nullopt));
    return plans;
  }

 private:
  /// A cost that no search can better by much or, for a call that may never come again, by as much
  /// as the search takes.
  [[nodiscard]] float good_enough() const {
    return gpu_.all.good_enough * input_sectors(problem_) +
           (request_.hasty ? gpu_.all.bytes_in_a_search / problem_.bytes() : 0);
  }

  [[nodiscard]] Ranked<std::optional<ThreadOrder>> best_order() const {
    if (!can_use(Kernel::indexed)) return {never, {}};
    const auto orders = cheapest_orders(problem_, gpu_, 1, good_enough());
    if (orders.empty()) return {std::numeric_limits<float>::max(), {}};
    return {orders.front().cost, orders.front().choice};
  }

  [[nodiscard]] TileLimits tile_limits() const {
    return {gpu_, request_.tile(problem_.dst_word), options_.team_size};
  }

  [[nodiscard]] bool allows(Kernel kernel) const {
    if (options_.kernel != Kernel::automatic) return kernel == options_.kernel;
    if (options_.access == Access::gather) return kernel == Kernel::indexed;
    if (request_.has_tile()) return kernel == Kernel::tiled;
    return options_.access != Access::packed || kernel != Kernel::indexed;
  }

  [[nodiscard]] bool can_use(Kernel kernel) const {
    if (!allows(kernel)) return false;
    if (kernel == Kernel::contiguous) return suits_contiguous(problem_);
    return kernel != Kernel::rows || suits_rows(problem_);
  }

  [[nodiscard]] bool can_use_bricks() const {
    return allows(Kernel::tiled) && suits_bricks(problem_);
  }

  template <class MakePlan, class... Choices>
  [[nodiscard]] GpuPlan with_grid(const MakePlan& make_plan, const Choices&... choices) const {
    if (options_.team_size > gpu_.limits.team_size) {
      fail("team_size is ", options_.team_size, ", but this GPU's teams have at most ",
           gpu_.limits.team_size, " threads");
    }
    Grid grid{.teams = options_.teams, .team_size = options_.team_size};
    const auto plan = make_plan(problem_, gpu_, choices..., grid);
    finish_grid(grid, request_);
    return {grid, plan};
  }

  /// Squares fix their own tile and team.
  [[nodiscard]] std::optional<GpuPlan> squares(const Chains& chains) const {
    if (request_.has_tile() || options_.team_size > 0) return {};
    const auto frame = square_frame(problem_, gpu_, chains);
    if (!frame) return {};
    return with_grid(plan_squares, chains, *frame);
  }

  [[noreturn]] void refuse(bool has_chains) const {
    if (options_.kernel == Kernel::blocked) fail("the blocked kernel runs only on CPUs");
    if (has_chains) {
      fail("tile ", options_.tile.src, "x", options_.tile.dst, " of ", request_.element_bytes,
           "-byte elements does not fit, with its tables, in a team's ", max_scratch_bytes,
           " bytes of scratch");
    }
    std::ostringstream layout;
    for (int operand = 0; operand < problem_.operands(); ++operand) {
      std::array<std::int64_t, max_axes> strides{};
      for (int k = 0; k < problem_.rank; ++k) strides[k] = problem_.axes[k].stride[operand];
      layout << (operand > 0 ? ", " : "") << List{std::span(strides).first(problem_.rank)}
             << " at +" << problem_.misalignment[operand];
    }
    const Kernel kernel = request_.has_tile() ? Kernel::tiled : options_.kernel;
    fail(kernel == Kernel::automatic ? "packed access" : text("the ", to_string(kernel), " kernel"),
         " can't serve these types and layouts (indexed can); in bytes, the destination first, the "
         "strides are ",
         layout.str());
  }

  const Problem& problem_;
  const Request& request_;
  const Options& options_;
  const GpuModel& gpu_ = *request_.gpu;
};

void print_shape(std::ostream& out, const TileShape& shape) {
  const TileFrame& frame = shape.frame;
  out << "tile of " << shape.words() << " words in runs of (" << frame.src.core_words << " x "
      << (frame.fused ? shape.j_count : shape.i_count) << ") to (" << frame.dst.core_words << " x "
      << shape.j_count << ')';
  if (frame.fused) out << ", fused in rows of " << shape.row_words;
  if (frame.src_stride < 0 || frame.src_back > 0) out << ", reversed";
  if (shape.overhang > 0) out << ", overhang " << shape.overhang;
  out << ", " << shape.scratch_bytes << " bytes of scratch, ";
}

}  // namespace

GpuPlan plan_for_gpu(const Problem& problem, const Request& request) {
  return Planner(problem, request).choose();
}

std::vector<GpuPlan> gpu_candidates(const Problem& problem, const Request& request) {
  return Planner(problem, request).candidates();
}

Kernel kernel_of(const GpuPlan& plan) {
  using enum Kernel;
  return std::array{contiguous, rows, tiled, tiled, tiled, indexed}[plan.family.index()];
}

Tile tile_of(const GpuPlan& plan) {
  if (const auto* squares = std::get_if<Squares>(&plan.family)) {
    return {squares->i.count.value() * squares->width, squares->j.count.value() * squares->width};
  }
  if (const auto* bricks = std::get_if<Bricks>(&plan.family))
    return {bricks->shape.src_run, bricks->shape.dst_run};
  const auto* tiling = std::get_if<Tiling>(&plan.family);
  if (tiling == nullptr) return {};
  const TileShape& shape = tiling->shape;
  return {shape.frame.src.core_words * (shape.frame.fused ? shape.j_count : shape.i_count),
          shape.frame.dst.core_words * shape.j_count};
}

std::string to_string(const GpuPlan& plan) {
  std::ostringstream out;
  if (const auto* tiling = std::get_if<Tiling>(&plan.family)) print_shape(out, tiling->shape);
  if (std::holds_alternative<Squares>(plan.family)) {
    out << "tile of " << tile_of(plan).src << " x " << tile_of(plan).dst << " words in squares, ";
  }
  if (const auto* bricks = std::get_if<Bricks>(&plan.family)) {
    out << "brick of";
    for (int axis = 0; axis < BrickShape::max_rank; ++axis) {
      if (bricks->shape.counts[axis] > 1) out << ' ' << bricks->shape.counts[axis] << '@' << axis;
    }
    out << ", " << plan.grid.scratch_bytes << " bytes of scratch, ";
  }
  const auto* indexed = std::get_if<Indexed>(&plan.family);
  if (indexed != nullptr && indexed->order) out << to_string(*indexed->order) << ", ";
  out << plan.grid.teams << " teams of " << plan.grid.team_size;
  return out.str();
}

}  // namespace restride::detail
