#include "gpu/tables/plan.hpp"

#include <algorithm>
#include <limits>
#include <optional>

#include "core/pieces.hpp"
#include "gpu/common/cost.hpp"
#include "gpu/indexed/plan.hpp"
#include "gpu/tiles/search.hpp"

namespace restride::detail {
namespace {

int team_size(const Request& request) { return std::min(128, request.gpu->limits.team_size); }

/// Offsets within a chunk's problem have 32 bits. This is the axis that reaches furthest in an
/// operand that needs more, or -1.
int axis_too_long(const Problem& problem) {
  for (int operand = 0; operand < problem.operands(); ++operand) {
    if (problem.span(operand) <= std::numeric_limits<int>::max()) continue;
    const auto axes = std::span(problem.axes).first(problem.rank);
    const auto reach = [&](const Axis& axis) { return axis.pace(operand) * (axis.extent - 1); };
    return static_cast<int>(
        std::max_element(axes.begin(), axes.end(),
                         [&](const Axis& a, const Axis& b) { return reach(a) < reach(b); }) -
        axes.begin());
  }
  return -1;
}

/// A dense run whose ends keep its words narrow becomes a head, a body of wide words and a tail.
template <class Visit>
void with_ends_apart(const Problem& problem, const Visit& visit) {
  constexpr int long_run = 512;
  const int apart =
      pack_bytes | (problem.misalignment[dst_operand] - problem.misalignment[src_operand]);
  const int wide = (apart & -apart) / problem.dst_word;
  const std::int64_t words = problem.words();
  if (!problem.moves_bits() || problem.rank > 1 || !problem.dense_rows() || wide == 1 ||
      words < long_run) {
    return visit(problem);
  }
  const std::int64_t head = -(problem.misalignment[dst_operand] / problem.dst_word) & (wide - 1);
  const std::int64_t body = (words - head) / wide * wide;
  for (const auto& [first, count] : {std::pair<std::int64_t, std::int64_t>{0, head},
                                     {head, body},
                                     {head + body, words - head - body}}) {
    if (count > 0) visit(slice_of(problem, 0, first, count));
  }
}

/// The cheapest tile for one problem of many, if chunks are not cheaper.
std::optional<TileShape> tile_among_many(const Problem& problem, const Request& request) {
  constexpr std::int64_t least_bytes = 16 << 10;
  constexpr std::int64_t crowd_words = 1 << 23;
  const bool forced = request.options.kernel == Kernel::tiled;
  if (request.options.kernel == Kernel::indexed || problem.rank >= max_outer_axes ||
      (!forced && (needs_no_tile(problem) || problem.bytes() < least_bytes))) {
    return {};
  }
  // The costs are those of a launch, which the others help to fill.
  Problem crowd = problem;
  Axis& copies = crowd.axes[crowd.rank];
  copies.extent = ceil_div(crowd_words, problem.words());
  for (int k = 0; k < problem.operands(); ++k) {
    // An input that lies as another operand does must still do so.
    copies.stride[k] = round_up(2 * problem.span(k) + bank_line_bytes, bank_line_bytes);
  }
  if (copies.extent > 1) ++crowd.rank;
  const auto chains = find_chains(crowd);
  if (!chains) return {};

  // The launch's largest tile decides how many teams fit, and the record goes into scratch too.
  constexpr int most_scratch = 20 << 10;
  GpuModel gpu = *request.gpu;
  gpu.limits.team_scratch =
      std::min(gpu.limits.team_scratch - 2 * static_cast<int>(sizeof(Tiling)), most_scratch);
  gpu.all.scratch_start_bytes = 0;
  const float any = std::numeric_limits<float>::max();
  const auto in_order = cheapest_orders(crowd, gpu, 1, any);
  // A chunk divides for every word.
  constexpr float dividing = 1.5F;
  return cheapest_shape(crowd, *chains, {gpu, {}, team_size(request)},
                        forced || in_order.empty() ? any : dividing * in_order.front().cost,
                        /*hasty=*/true);
}

template <class T>
std::int64_t append(std::vector<std::byte>& table, const T& record, std::size_t bytes = sizeof(T)) {
  return static_cast<std::int64_t>(
      append_bytes(table, std::as_bytes(std::span(&record, 1)).first(bytes)));
}

std::optional<Record> record_tiles(const Problem& problem, const Scalars& scalars,
                                   const Request& request, std::vector<std::byte>& table) {
  const auto shape = tile_among_many(problem, request);
  const auto chains = shape ? find_chains(problem) : std::nullopt;
  std::optional<Record> record;
  if (!chains) return record;
  Grid grid;
  const Tiling plan = make_tiling(problem, *request.gpu, *chains, *shape, grid);
  visit_operation<Form::packed>(problem, scalars, [&]<class Op>(const Op& op) {
    grid.scratch_bytes += round_up(sizeof(TileRecord<Op>), bank_line_bytes);
    record = {append(table, TileRecord<Op>{plan, tiled_operands(problem, {}, plan.source), op}),
              typeid(Op),
              true,
              grid,
              grid.groups,
              1};
  });
  return record;
}

int widest_with_gaps(const Problem& problem) {
  const Axis& first = problem.axes[0];
  const std::int64_t row = first.stride[dst_operand] == problem.dst_word ? first.extent : 1;
  return writes_sectors_in_part(problem)
             ? static_cast<int>(std::min<std::int64_t>(2 * row, max_team_size))
             : 0;
}

Record record_chunks(const Problem& problem, const Scalars& scalars, const Request& request,
                     std::vector<std::byte>& table) {
  constexpr std::int64_t most_tasks = 1 << 15;
  const Grid grid{.team_size = team_size(request)};
  const Operation& operation = problem.operation;
  // Short tasks keep neighbours close in time, which a dense run has no need of.
  const int pass =
      grid.team_size * (problem.rank == 1 && problem.dense_rows() ? 2 : 1) *
      std::max(4, words_in_flight(operation.form, operation.inputs * problem.src_word));
  Record record{0,    typeid(void),    false,
                grid, problem.words(), pass * ceil_div(problem.words(), pass * most_tasks)};
  visit_chunk_operation(problem, scalars, [&]<class Op>(const Op& op) {
    ChunkRecord<Op> stored{op, widest_with_gaps(problem), {}};
    for (const auto& [extent, stride] : std::span(problem.axes).first(problem.rank)) {
      stored.digits.push(extent, {stride[0], stride[1], stride[2]});
    }
    const auto* end = reinterpret_cast<const std::byte*>(stored.digits.digits + stored.digits.size);
    record.offset = append(table, stored, end - reinterpret_cast<const std::byte*>(&stored));
    record.type = typeid(Op);
  });
  return record;
}

}  // namespace

void plan_records(const Problem& problem, const Scalars& scalars, const Request& request,
                  bool may_tile, std::vector<std::byte>& table,
                  const std::function<void(const Problem&, const Record&)>& visit) {
  const auto record = [&](const Problem& piece) {
    if (const auto tiles = may_tile ? record_tiles(piece, scalars, request, table) : std::nullopt) {
      return visit(piece, *tiles);
    }
    halve_until(piece, axis_too_long, [&](const Problem& part) {
      visit(part, record_chunks(part, scalars, request, table));
    });
  };
  with_ends_apart(problem,
                  [&](const Problem& run) { for_each_piece(run, max_piece_words, record); });
}

std::size_t append_bytes(std::vector<std::byte>& table, std::span<const std::byte> bytes) {
  const std::size_t start = table.size();
  table.insert(table.end(), bytes.begin(), bytes.end());
  table.resize(round_up(table.size(), pack_bytes));
  return start;
}

}  // namespace restride::detail
