#include "gpu/takes/plan.hpp"

#include <limits>
#include <span>

#include "core/text.hpp"

namespace restride::detail {
namespace {

using Variant = Takes::Variant;

/// So that a launch counts its threads in 32 bits.
constexpr std::int64_t max_groups = Takes::max_record_words;

/// Where some operand's records run fastest, a team's longer runs there count for more than its
/// runs in the others, whose sectors the first-level cache keeps.
constexpr int widest_turned_chunk = 16;

/// Whether there is one listed axis, and its numbers leave room in 32 bits to step past an end.
bool is_narrow(const Records& records) {
  std::int64_t most = records.count;
  for (int k = 0; k < max_operands; ++k) {
    const Lookup& list = records.lists[k];
    most = std::max({most, std::abs(records.axes[0].stride[k]), std::abs(list.stride),
                     list.first + static_cast<std::int64_t>(list.extent)});
  }
  return records.rank == 1 && most < std::numeric_limits<int>::max() - 16 * max_team_size;
}

Variant variant_for(const Problem& record, const Records& records, const Request& request) {
  const Options& options = request.options;
  const bool shaped_by_caller = options.teams > 0 || options.team_size > 0;
  if (options.team_size > request.gpu->limits.team_size)
    fail("team_size is ", options.team_size, ", which is more than this GPU's teams have");
  if (!Takes::has_ordered_kernel(record.operation.form, record.dst_word, record.src_word) ||
      !is_narrow(records) || record.rank > Takes::most_digits(Variant::ordered)) {
    if (shaped_by_caller) fail("this call with a list takes neither teams nor team_size");
    return Variant::general;
  }
  const bool brief = records.count * record.words() <= request.gpu->limits.wave() &&
                     record.rank <= Takes::most_digits(Variant::brief);
  return brief && record.moves_bits() && !shaped_by_caller ? Variant::brief : Variant::ordered;
}

/// `turned` operands have their records fastest. On an H100, the best size for a kind of call gains
/// up to a quarter over the next.
int usual_team(const Problem& record, const Records& records, int turned) {
  if (turned == record.operands()) return 128;
  const bool records_fastest = records.run_fastest(record, dst_operand);
  if (records.scatters()) return records_fastest ? 256 : 512;
  return turned > 0 && !records_fastest ? 256 : 128;
}

}  // namespace

void plan_takes(const Problem& record, const Records& records, const Request& request,
                const std::function<void(const Grid&, const Takes&)>& launch) {
  const GpuLimits& gpu = request.gpu->limits;
  Takes plan{variant_for(record, records, request), {}, {}};
  for (const Axis& axis : std::span(record.axes).first(record.rank))
    plan.digits.push(axis.extent, {axis.stride[0], axis.stride[1], axis.stride[2]});

  Takes::Shape& shape = plan.shape;
  shape.words = static_cast<int>(record.words());
  shape.records_fastest = records.run_fastest(record, dst_operand);
  int turned = 0;
  for (int k = 0; k < record.operands(); ++k) turned += records.run_fastest(record, k) ? 1 : 0;
  const int own =
      plan.variant == Variant::ordered
          ? Takes::records_per_thread(record.operation.form, record.dst_word, records.scatters())
          : 1;
  const int forced = request.options.team_size;
  const int threads = plan.variant != Variant::ordered ? range_team_size
                      : forced > 0                     ? forced
                                   : std::min(usual_team(record, records, turned), gpu.team_size);

  // As many records as the widest chunk leaves room for, or as there are.
  const int widest = turned == record.operands() ? 1 : turned > 0 ? widest_turned_chunk : threads;
  const int room = std::max(1, threads / std::min(shape.words, widest));
  const int abreast = static_cast<int>(
      std::min<std::int64_t>(room >= 16 ? room / 8 * 8 : room, ceil_div(records.count, own)));
  shape.abreast = Divisor(abreast);
  shape.chunks = Divisor(ceil_div(shape.words, threads / abreast));
  shape.chunk = Divisor(ceil_div(shape.words, shape.chunks.value()));
  if (plan.variant == Variant::ordered && turned == record.operands() && shape.words > 1)
    shape.far = records.count / 16;

  const bool fitted = plan.variant == Variant::ordered && forced == 0;
  const int team_size = fitted ? round_up(abreast * shape.chunk.value(), gpu.warp_size) : threads;
  const int block = abreast * own;
  for (; shape.first < records.count; shape.first = shape.end) {
    shape.end = std::min(records.count, shape.first + max_groups / shape.chunks.value() * block);
    shape.blocks = Divisor(ceil_div(shape.end - shape.first, block));
    Grid grid{.groups = shape.blocks.value() * shape.chunks.value(), .team_size = team_size};
    finish_grid(grid, request);
    launch(grid, plan);
  }
}

}  // namespace restride::detail
