#include "gpu/tiles/search.hpp"

#include <algorithm>
#include <functional>

#include "gpu/common/cost.hpp"
#include "gpu/tiles/cost.hpp"

namespace restride::detail {
namespace {

/// The fewest steps of a range that make a multiple of this many bytes, a power of two.
int steps_to_align(const TileSide& side, int bytes) {
  return bytes / std::min(bytes, lowest_bit(side.step));
}

int even_count(const TileSide& side, int wanted) {
  return detail::even_count(side.extent, std::max(wanted, 1), steps_to_align(side, sector_bytes),
                            wanted / 4);
}

/// An even number of threads, to write whole sectors, that divides a row with little waste. Narrow
/// words take a power of two, which keeps a thread on rows of one shift, and bytes at most eight:
/// the image has eight banks for words at one place in their packs.
int store_lanes(const TileShape& shape, int word) {
  const int packs = shape.row_packs;
  int lanes = ceil_div(packs, 2 * ceil_div(packs, 20)) * 2;
  if (word <= 2) {
    lanes = word == 1 ? 8 : 16;
    const int fewest = packs <= 2 ? 2 : 4;
    while (lanes > fewest && 4 * ceil_div(packs, lanes) * lanes > 5 * packs) lanes /= 2;
    const int period = std::min(shape.shift_period, shape.dst_entries);
    while (lanes > fewest && lanes * period > shape.team_size) lanes /= 2;
  }
  // A few long rows are shared out among the whole team.
  const int spare = word == 1 ? 4 : 2;
  while (lanes < packs && spare * lanes * shape.dst_entries <= shape.team_size) lanes *= 2;
  return lanes;
}

/// Visits only shapes that fit in team scratch, each complete and ready for `make_tiling`.
class ShapeLister {
 public:
  ShapeLister(const Problem& problem, const Chains& chains, const TileLimits& limits,
              const std::function<void(const TileShape&)>& visit)
      : problem_(problem), chains_(chains), limits_(limits), visit_(visit) {}

  void run() {
    for (int src_axes = 0; src_axes <= chains_.src_length; ++src_axes) {
      for (int dst_axes = 0; dst_axes <= chains_.dst_length; ++dst_axes) {
        const auto frame = make_frame(problem_, limits_.gpu, chains_, src_axes, dst_axes);
        if (!frame) continue;
        if (limits_.forced.src > 0 || limits_.forced.dst > 0) {
          offer_forced(*frame);
        } else {
          offer_sizes(*frame);
        }
      }
    }
  }

 private:
  /// Three sizes of tile, each with a few lengths of source run and the rest given to j.
  void offer_sizes(const TileFrame& frame) {
    const int images = chains_.addend == Addend::like_src ? 2 : 1;
    // A conversion to much wider words would make tiles too few and too long.
    const int step =
        std::max(frame.src.rows * frame.src.step, frame.core_words() * problem_.dst_word / 4);
    int last_i = 0;
    int last_j = 0;
    for (const int tile_bytes : policy_.bytes) {
      const int steps = tile_bytes / (step * images);
      const int shortest =
          std::max(1, std::min(steps / 4, policy_.short_run_bytes / frame.src.step));
      const int longest = std::max(policy_.long_run_bytes / frame.src.step, std::min(steps, 32));
      for (int wanted = shortest; wanted <= std::max(shortest, longest); wanted *= 2) {
        int i = even_count(frame.src, std::min(steps, wanted));
        const int j = even_count(frame.dst, steps / i);
        if (j == frame.dst.extent) i = even_count(frame.src, steps / j);
        if (i == last_i && j == last_j) continue;
        last_i = i;
        last_j = j;
        if (!offer(frame, i, j) && j > 1) offer(frame, i, even_count(frame.dst, j * 3 / 4));
      }
    }
  }

  void offer_forced(const TileFrame& frame) {
    const auto side = [&](int words) {
      return words > 0 ? words : policy_.short_run_bytes / problem_.src_word;
    };
    const int src_words = side(limits_.forced.src);
    const int dst_words = side(limits_.forced.dst);
    if (frame.src.core_words > src_words || frame.dst.core_words > dst_words) return;
    if (std::int64_t{src_words} * dst_words > max_scratch_bytes / problem_.src_word) return;
    int i = std::min(frame.src.extent, src_words / frame.src.core_words);
    int j = std::min(frame.dst.extent, dst_words / frame.dst.core_words);
    // So that a program runs on any GPU, a tile that is too large for this one is cut down.
    while (!offer(frame, i, j) && i * j > 1) {
      int& longer = i > j ? i : j;
      longer = longer * 7 / 8;
    }
  }

  /// False if the tile does not fit.
  bool offer(const TileFrame& frame, int i, int j) {
    if (!frame.fused) return offer(make_shape(problem_, chains_, frame, i, j, j));
    // Destination rows take a few hundred bytes. Where a single step is longer, the others' tables
    // of positions would outweigh the tile.
    const int least = std::max(1, policy_.row_bytes / frame.dst.step);
    // Rows of whole sectors all have one shift, so a thread reads its positions once.
    const int in_sectors = round_up(least, steps_to_align(frame.dst, sector_bytes));
    // Shorter rows lie an odd number of banks apart in the image.
    const int unit = steps_to_align(frame.src, bank_bytes);
    const int staggered = (ceil_div(least, unit) | 1) * unit;
    constexpr int long_row_bytes = 1024;
    const bool too_long = staggered * frame.dst.step > long_row_bytes;
    bool fits = false;
    int shortest = j + 1;
    for (const int wanted : {in_sectors, staggered, too_long ? least : j}) {
      if (std::min(j, wanted) >= shortest) continue;
      shortest = std::min(j, wanted);
      fits = offer(make_shape(problem_, chains_, frame, i, j, shortest)) || fits;
    }
    return fits;
  }

  bool offer(TileShape shape) {
    if (shape.scratch_bytes > scratch_limit(gpu_)) return false;
    // While a whole line of tiles along j is in flight, the destination is written in order. Past
    // that, tiles abreast let the source's neighbours find their shared sectors in L2.
    const int tiles_in_flight = gpu_.wave() / 1024;
    shape.i_block = shape.frame.dst.extent / shape.j_count < tiles_in_flight ? 1 : policy_.abreast;
    // A thread does best with 4 to 16 packs of a tile. Those of a broadcast are not all in scratch.
    const int bytes = std::max(shape.scratch_bytes, shape.words() * problem_.src_word);
    for (const int team_size : {64, 128, 256}) {
      const bool suits =
          team_size == 128 || (team_size == 64 ? bytes <= policy_.small_team_bytes
                                               : shape.scratch_bytes >= policy_.large_team_bytes);
      if (limits_.team_size > 0 ? team_size != 128 : !suits) continue;
      shape.team_size =
          limits_.team_size > 0 ? limits_.team_size : std::min(team_size, gpu_.team_size);
      shape.store_lanes = store_lanes(shape, problem_.dst_word);
      visit_(shape);
    }
    return true;
  }

  const Problem& problem_;
  const Chains& chains_;
  const TileLimits& limits_;
  const GpuLimits& gpu_ = limits_.gpu.limits;
  const TilesPolicy& policy_ = limits_.gpu.tiles;
  const std::function<void(const TileShape&)>& visit_;
};

/// Searches the ways to gather a shape's words, for one that the banks hold back less.
class BankSearch {
 public:
  BankSearch(const Problem& problem, const GpuModel& gpu, const Chains& chains)
      : problem_(problem), gpu_(gpu), chains_(chains) {}

  [[nodiscard]] Ranked<TileShape> best_lanes(TileShape shape) const {
    Ranked<TileShape> best{probed_cost(shape), shape};
    const int usual = shape.store_lanes;
    for (const int lanes : {8, 16, 4, 32, 64}) {
      if (lanes == usual || lanes >= 2 * shape.row_packs || lanes > shape.team_size) continue;
      shape.store_lanes = lanes;
      offer(shape, best);
    }
    return best;
  }

  /// On an H100, the 19 cases that this changed took 10% longer without it as a mean, and one 90%.
  [[nodiscard]] Ranked<TileShape> best_reads(Ranked<TileShape> best) const {
    TileShape plain = best.choice;
    plain.swizzle = TileShape::no_swizzle;
    for (const bool interleaved : {false, true}) {
      plain.interleave(interleaved, problem_.src_word);
      if (plain.interleaved != interleaved) break;
      offer(plain, best);
      for (const int bit : {3, 5}) {
        TileShape swizzled = plain;
        swizzled.swizzle = bit;
        offer(swizzled, best);
      }
      if (problem_.src_word != problem_.dst_word) continue;
      for (const int bit : {3, 2, 0}) {
        TileShape rotated = plain;
        rotated.rotation = bit;
        offer(rotated, best);
      }
    }
    return best;
  }

  /// If the banks never conflicted.
  [[nodiscard]] float least_cost(const TileShape& shape) const {
    return tiled_cost(problem_, gpu_, shape, BankUse{});
  }

 private:
  [[nodiscard]] float probed_cost(const TileShape& shape) const {
    return tiled_cost(problem_, gpu_, shape, probe_bank_use(problem_, gpu_, chains_, shape));
  }

  void offer(const TileShape& shape, Ranked<TileShape>& best) const {
    constexpr float negligible = 1.02F;
    if (least_cost(shape) * negligible >= best.cost) return;
    const float cost = probed_cost(shape);
    if (cost < best.cost) best = {cost, shape};
  }

  const Problem& problem_;
  const GpuModel& gpu_;
  const Chains& chains_;
};

}  // namespace

std::vector<Ranked<TileShape>> shortlist(const Problem& problem, const Chains& chains,
                                         const TileLimits& limits, std::size_t count) {
  std::vector<Ranked<TileShape>> list;
  const auto rank = [&](const TileShape& shape) {
    offer(list, count, tiled_cost(problem, limits.gpu, shape, guess_bank_use(shape)), shape);
  };
  ShapeLister(problem, chains, limits, std::cref(rank)).run();
  return list;
}

std::optional<TileShape> cheapest_shape(const Problem& problem, const Chains& chains,
                                        const TileLimits& limits, float rival, bool hasty) {
  // Narrow words take so many gathers that the banks can halve their speed, and a guess is often
  // wrong about that.
  const TilesPolicy& policy = limits.gpu.tiles;
  const bool probing = problem.dst_word <= 2 && problem.words() >= policy.probed_words;
  const std::size_t count = probing ? policy.probed_shapes / (hasty ? 4 : 1) : 1;
  const BankSearch search(problem, limits.gpu, chains);
  std::optional<TileShape> best;
  for (const Ranked<TileShape>& guess : shortlist(problem, chains, limits, count)) {
    if (guess.cost >= rival * (probing && !hasty ? policy.guess_error : 1)) break;
    Ranked<TileShape> known = probing ? search.best_lanes(guess.choice) : guess;
    if (probing && !hasty && search.least_cost(known.choice) < rival)
      known = search.best_reads(known);
    if (known.cost >= rival) continue;
    rival = known.cost;
    best = known.choice;
  }
  return best;
}

std::vector<TileShape> likely_shapes(const Problem& problem, const Chains& chains,
                                     const TileLimits& limits, std::size_t count) {
  std::vector<TileShape> shapes;
  const BankSearch search(problem, limits.gpu, chains);
  for (const Ranked<TileShape>& guess : shortlist(problem, chains, limits, count)) {
    shapes.push_back(problem.dst_word <= 2
                         ? search.best_reads(search.best_lanes(guess.choice)).choice
                         : guess.choice);
  }
  return shapes;
}

}  // namespace restride::detail
