#include "cpu/kernels/footprint.hpp"

namespace restride::detail::cpu {
namespace {

std::int64_t least_pace(const Problem& problem, const AxisList& group, int operand) {
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  for (const int k : group) least = std::min(least, problem.axes[k].pace(operand));
  return least;
}

/// Empties each range into the one `period` before, if no line fits between. Gives the longest.
std::int64_t join(std::span<ByteRange> ranges, std::int64_t period) {
  std::int64_t longest = 0;
  for (std::int64_t k = std::ssize(ranges) - 1; k >= period; --k) {
    const ByteRange late = ranges[k];
    const ByteRange early = ranges[k - period];
    if (late.bytes == 0 || early.bytes == 0) continue;
    const std::int64_t start = std::min(early.start, late.start);
    const std::int64_t bytes = std::max(early.start + early.bytes, late.start + late.bytes) - start;
    if (bytes >= early.bytes + late.bytes + line_bytes) continue;
    ranges[k - period] = {start, bytes};
    ranges[k].bytes = 0;
    longest = std::max(longest, bytes);
  }
  return longest;
}

}  // namespace

void Footprint::reset(const Problem& problem, const Grouping& groups, int operand) {
  problem_ = &problem;
  operand_ = operand;
  cell_ = std::int64_t{groups.cell} * problem.word(operand);
  down_is_inner_ =
      least_pace(problem, groups.down, operand) < least_pace(problem, groups.across, operand);
  inner_.group = down_is_inner_ ? &groups.down : &groups.across;
  outer_.group = down_is_inner_ ? &groups.across : &groups.down;
  inner_.positions = outer_.positions = 0;
}

bool Footprint::update(const Window& down, const Window& across) {
  const bool inner = update(inner_, down_is_inner_ ? down : across, cell_);
  return update(outer_, down_is_inner_ ? across : down, inner_.longest) || inner;
}

void Footprint::list(const std::byte* corner, TileLines& list) const {
  if (inner_.count * outer_.count > TileLines::capacity) return;
  for (const ByteRange& part : std::span(inner_.ranges.data(), inner_.count)) {
    list.add_each(corner + part.start, std::span(outer_.ranges.data(), outer_.count),
                  part.bytes - outer_.unit);
  }
}

/// Neighbours are joined along one axis after another, which gains 40% on a Zen 5.
bool Footprint::update(Side& side, const Window& window, std::int64_t unit) const {
  const std::int64_t count = window.count();
  // A tile at the edge may be a little shorter.
  const bool fits = count <= side.positions && 2 * count > side.positions;
  if (fits && side.pattern == window.pattern() && side.unit == unit) return false;
  side.positions = count;
  side.pattern = window.pattern();
  side.unit = unit;
  ByteRange* ranges = side.ranges.data();
  const std::int64_t* offsets = window.offsets(operand_);
  const Axis first = side.group->rank > 0 ? problem_->axes[side.group->axes[0]] : Axis{};
  std::array<std::pair<std::int64_t, std::int64_t>, max_axes> steps;  // In bytes, and in positions.
  int axes = 0;
  for (std::int64_t period = first.extent; axes + 1 < side.group->rank && period < count; ++axes) {
    const Axis& axis = problem_->axes[side.group->axes[axes + 1]];
    steps[axes] = {axis.pace(operand_), period};
    period *= axis.extent;
  }
  std::sort(steps.begin(), steps.begin() + axes);

  // The first axis needs no search. From here on, a period counts ranges.
  const std::int64_t turn = first.pace(operand_) < unit + line_bytes ? first.extent : 1;
  std::int64_t size = 0;
  std::int64_t longest = unit;
  if (turn == 1) {
    for (; size < count; ++size) ranges[size] = {offsets[size], unit};
  } else {
    for (std::int64_t k = 0, end = turn - window.first() % turn; k < count; k = end, end += turn) {
      const auto [low, high] = std::minmax(offsets[k], offsets[std::min(end, count) - 1]);
      ranges[size++] = {low, high - low + unit};
      longest = std::max(longest, high - low + unit);
    }
  }
  int a = 0;
  for (; a < axes && steps[a].first < longest + line_bytes; ++a)
    longest =
        std::max(longest, join({ranges, static_cast<std::size_t>(size)}, steps[a].second / turn));
  if (a > 0)
    size = std::remove_if(ranges, ranges + size, [](const ByteRange& r) { return r.bytes == 0; }) -
           ranges;
  side.longest = longest;
  side.count = size;
  return true;
}

void Lookahead::reset(const Job& job) {
  const Problem& problem = job.problem;
  const Pointers& at = job.pointers;
  count_ = 0;
  for (int o = problem.operands() - 1; o >= (job.streaming ? src_operand : dst_operand); --o) {
    const bool in_place = o > dst_operand && at[o] == at[dst_operand];
    if (!in_place) parts_[count_++].footprint.reset(problem, job.blocking.grouping, o);
  }
}

TileLines& Lookahead::of(const PlacedTile& tile) {
  bool changed = false;
  std::size_t listed = 0;
  for (auto& [footprint, corner, end] : std::span(parts_.data(), count_)) {
    const std::byte* next = tile.corner[footprint.operand()];
    changed = footprint.update(tile.down, tile.across) || changed;
    if (changed) {
      list_.truncate(listed);
      footprint.list(next, list_);
      end = list_.size();
    } else {
      list_.move(listed, end, next - corner);
    }
    corner = next;
    listed = end;
  }
  list_.truncate(listed);
  return list_;
}

}  // namespace restride::detail::cpu
