#include "dispatch/planner.hpp"

#include <algorithm>
#include <limits>
#include <optional>

#include "core/text.hpp"
#include "gpu/plan/cost.hpp"
#include "gpu/plan/tile_choice.hpp"

namespace restride::detail {
namespace {

constexpr std::size_t max_tiled_candidates = 24;

/// Whether a copy reorders wide words within small blocks that lie end to end on both sides. The
/// first-level cache then does a tile's work, and the divisions, one an axis, hide behind memory.
bool gathers_from_cache(const Problem& problem) {
  constexpr std::int64_t most_block_bytes = 1024;
  constexpr int axes_per_pack = 6;
  if (problem.operation != Operation::copy || problem.misalignment[dst_operand] != 0) return false;
  const auto& block = problem.axes[problem.rank - 1].stride;
  const std::int64_t bytes = problem.words() * problem.dst_word;
  return problem.span(dst_operand) == bytes && problem.span(src_operand) == bytes &&
         block[src_operand] == block[dst_operand] && block[dst_operand] <= most_block_bytes &&
         problem.rank * pack_bytes <= axes_per_pack * problem.dst_word;
}

class Planner {
 public:
  Planner(const Problem& problem, const Request& request)
      : problem_(problem), request_(request), options_(request.options) {}

  [[nodiscard]] Step choose() const {
    if (prefers_blocked()) {
      return blocked(plan_blocking(problem_, request_.concurrency, tile(), request_.parts));
    }
    if (can_use(Kernel::contiguous)) return with_grid(plan_contiguous);
    // With a word for each thread, any kernel ends within a launch's latency: a search can only
    // lose.
    if (can_use(Kernel::indexed) &&
        (problem_.words() < gpu_.limits.wave() || gathers_from_cache(problem_))) {
      return with_grid(plan_indexed);
    }

    constexpr float never = std::numeric_limits<float>::infinity();
    const float rows = can_use(Kernel::rows) ? rows_cost(problem_, gpu_) : never;
    const float indexed = can_use(Kernel::indexed) ? indexed_cost(problem_, gpu_) : never;
    const float least = std::min(rows, indexed);
    if (rows <= 1) return with_grid(plan_rows);

    const auto chains = allows(Kernel::tiled) ? find_chains(problem_) : std::nullopt;
    if (chains) {
      if (const auto step = squares(*chains)) return *step;
      const auto shape = cheapest_shape(problem_, *chains, tile_limits(), least);
      if (shape) return tiled(*chains, *shape);
    }
    if (!chains && rows == never && can_split()) return two_passes();
    if (least == never) refuse(chains.has_value());
    return rows <= indexed ? with_grid(plan_rows) : with_grid(plan_indexed);
  }

  [[nodiscard]] std::vector<Step> candidates() const {
    std::vector<Step> steps;
    if (prefers_blocked() && !has_tile()) {
      for (const Blocking& blocking : blocking_candidates(problem_, request_.concurrency)) {
        steps.push_back(blocked(blocking));
      }
    }
    if (options_.kernel == Kernel::blocked || (prefers_blocked() && has_tile())) return steps;
    if (can_use(Kernel::contiguous)) steps.push_back(with_grid(plan_contiguous));
    if (can_use(Kernel::rows)) steps.push_back(with_grid(plan_rows));
    if (const auto chains = allows(Kernel::tiled) ? find_chains(problem_) : std::nullopt) {
      if (const auto step = squares(*chains)) steps.push_back(*step);
      for (const TileShape& shape :
           likely_shapes(problem_, *chains, tile_limits(), max_tiled_candidates)) {
        steps.push_back(tiled(*chains, shape));
      }
    }
    if (can_use(Kernel::indexed)) steps.push_back(with_grid(plan_indexed));
    return steps;
  }

 private:
  [[nodiscard]] bool has_tile() const { return options_.tile.src > 0 || options_.tile.dst > 0; }

  [[nodiscard]] Tile tile() const {
    const auto words = [&](int elements) {
      const double bytes = static_cast<double>(elements) * request_.element_bytes;
      const double count = (bytes + problem_.dst_word - 1) / problem_.dst_word;
      return static_cast<int>(std::min<double>(count, std::numeric_limits<int>::max()));
    };
    return {words(options_.tile.src), words(options_.tile.dst)};
  }

  [[nodiscard]] TileLimits tile_limits() const { return {gpu_, tile(), options_.team_size}; }

  [[nodiscard]] bool allows(Kernel kernel) const {
    if (options_.kernel != Kernel::automatic) return kernel == options_.kernel;
    if (options_.access == Access::gather) return kernel == Kernel::indexed;
    if (has_tile()) return kernel == Kernel::tiled || kernel == Kernel::blocked;
    return options_.access != Access::packed || kernel != Kernel::indexed;
  }

  [[nodiscard]] bool can_use(Kernel kernel) const {
    if (!allows(kernel)) return false;
    if (kernel == Kernel::contiguous) return suits_contiguous(problem_);
    return kernel != Kernel::rows || problem_.dense_rows();
  }

  [[nodiscard]] bool prefers_blocked() const {
    return !request_.on_device && allows(Kernel::blocked) && options_.teams == 0 &&
           options_.team_size == 0;
  }

  /// With strides unlike both inputs', the output is neither of them, so the first pass is safe.
  [[nodiscard]] bool can_split() const {
    if (problem_.operation != Operation::add || !allows(Kernel::tiled)) return false;
    if (problem_.same_strides(dst_operand, src_operand)) return false;
    if (problem_.same_strides(dst_operand, addend_operand)) return false;
    const auto passes = stand_in_passes();
    return find_chains(passes[0].problem) && find_chains(passes[1].problem);
  }

  /// Planning depends on addresses only through their misalignment.
  [[nodiscard]] std::array<Pass, 2> stand_in_passes() const {
    alignas(sector_bytes) static std::array<std::byte, sector_bytes> sector;
    const auto& off = problem_.misalignment;
    return split_add(problem_, {&sector[off[0]], &sector[off[1]], &sector[off[2]]});
  }

  [[nodiscard]] Step two_passes() const {
    // An override that the second pass can't honour must fail before the first one writes.
    for (const Pass& pass : stand_in_passes()) plan_step(pass.problem, request_);
    return {problem_, {}, TwoPasses{}};
  }

  void count_teams(Grid& grid) const {
    constexpr int teams_per_cpu_thread = 4;
    const int usual =
        request_.on_device ? grid.groups : teams_per_cpu_thread * request_.concurrency;
    grid.teams = std::min(grid.groups, options_.teams > 0 ? options_.teams : usual);
  }

  template <class MakePlan>
  [[nodiscard]] Step with_grid(const MakePlan& make_plan) const {
    if (options_.team_size > gpu_.limits.team_size) {
      fail("team_size is ", options_.team_size, ", but this GPU's teams have at most ",
           gpu_.limits.team_size, " threads");
    }
    Grid grid;
    grid.teams = options_.teams;
    grid.team_size = options_.team_size;
    const auto plan = make_plan(problem_, gpu_.limits, grid);
    if (grid.scratch_bytes > 0) grid.occupancy = occupancy_leaving_cache(grid, gpu_.limits);
    count_teams(grid);
    return {problem_, grid, plan};
  }

  [[nodiscard]] Step tiled(const Chains& chains, const TileShape& shape) const {
    return with_grid([&](const Problem& problem, const GpuLimits& gpu, Grid& grid) {
      return make_tiling(problem, gpu, chains, shape, grid);
    });
  }

  /// Squares fix their own tile and team.
  [[nodiscard]] std::optional<Step> squares(const Chains& chains) const {
    if (has_tile() || options_.team_size > 0) return {};
    const auto frame = square_frame(problem_, chains);
    if (!frame) return {};
    return with_grid([&](const Problem& problem, const GpuLimits& gpu, Grid& grid) {
      return plan_squares(problem, gpu, chains, *frame, grid);
    });
  }

  [[nodiscard]] Step blocked(const Blocking& blocking) const { return {problem_, {}, blocking}; }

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
    const Kernel kernel = has_tile() ? Kernel::tiled : options_.kernel;
    fail(kernel == Kernel::automatic ? "packed access" : text("the ", to_string(kernel), " kernel"),
         " can't serve these layouts (indexed can); in bytes, the destination first, their strides "
         "are ",
         layout.str());
  }

  const Problem& problem_;
  const Request& request_;
  const Options& options_;
  const GpuModel& gpu_ = *request_.gpu;
};

}  // namespace

Step plan_step(const Problem& problem, const Request& request) {
  return Planner(problem, request).choose();
}

std::vector<Step> candidate_steps(const Problem& problem, const Request& request) {
  return Planner(problem, request).candidates();
}

}  // namespace restride::detail
