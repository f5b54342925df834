#include "gpu/tiles/choice.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>

#include "gpu/common/cost.hpp"
#include "gpu/tiles/banks.hpp"

namespace restride::detail {
namespace {

struct Ranked {
  float cost = 0;
  TileShape shape;
};

/// Fills `list` with the shapes of least guessed cost, in order, and returns the part in use.
std::span<Ranked> shortlist(const Problem& problem, const Chains& chains, const TileLimits& limits,
                            std::span<Ranked> list) {
  std::size_t size = 0;
  const auto rank = [&](const TileShape& shape) {
    const float cost = tiled_cost(problem, limits.gpu, shape, guess_bank_use(shape));
    if (size == list.size() && cost >= list.back().cost) return;
    size = std::min(size + 1, list.size());
    std::size_t at = size - 1;
    for (; at > 0 && cost < list[at - 1].cost; --at) list[at] = list[at - 1];
    list[at] = {cost, shape};
  };
  for_each_shape(problem, chains, limits, std::cref(rank));
  return list.first(size);
}

/// Narrow words take so many gathers that the banks can halve their speed, and a guess is often
/// wrong about that. A probe pays for its time only in a long call.
bool worth_probing(const Problem& problem) {
  constexpr std::int64_t least_words = 1 << 24;
  return problem.dst_word <= 2 && problem.words() >= least_words;
}

/// Searches the ways to gather a shape's words, for one that the banks hold back less.
class BankSearch {
 public:
  BankSearch(const Problem& problem, const GpuModel& gpu, const Chains& chains)
      : problem_(problem), gpu_(gpu), chains_(chains) {}

  [[nodiscard]] Ranked best_lanes(TileShape shape) const {
    Ranked best{probed_cost(shape), shape};
    const int usual = shape.store_lanes;
    for (const int lanes : {8, 16, 4, 32, 64}) {
      if (lanes == usual || lanes >= 2 * shape.row_packs || lanes > shape.team_size) continue;
      shape.store_lanes = lanes;
      offer(shape, best);
    }
    return best;
  }

  [[nodiscard]] Ranked best_reads(Ranked best) const {
    TileShape plain = best.shape;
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
    return tiled_cost(problem_, gpu_, shape, probe_bank_use(problem_, gpu_.limits, chains_, shape));
  }

  void offer(const TileShape& shape, Ranked& best) const {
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

std::optional<TileShape> cheapest_shape(const Problem& problem, const Chains& chains,
                                        const TileLimits& limits, float rival, bool hasty) {
  constexpr std::size_t most_probed = 4;
  const bool probing = worth_probing(problem);
  const std::size_t count = !probing ? 1 : hasty ? most_probed / 2 : most_probed;
  std::array<Ranked, most_probed> room;
  const BankSearch search(problem, limits.gpu, chains);
  const float worthwhile = bytes_in_a_search / static_cast<float>(problem.bytes());
  std::optional<TileShape> best;
  for (const Ranked& guess : shortlist(problem, chains, limits, std::span(room).first(count))) {
    if (guess.cost >= rival) break;
    Ranked known = probing ? search.best_lanes(guess.shape) : guess;
    if (probing && !hasty &&
        search.least_cost(known.shape) + worthwhile < std::min(rival, known.cost)) {
      known = search.best_reads(known);
    }
    if (known.cost >= rival) continue;
    rival = known.cost;
    best = known.shape;
  }
  return best;
}

std::vector<TileShape> likely_shapes(const Problem& problem, const Chains& chains,
                                     const TileLimits& limits, std::size_t count) {
  std::vector<Ranked> room(count);
  std::vector<TileShape> shapes;
  const BankSearch search(problem, limits.gpu, chains);
  for (const Ranked& guess : shortlist(problem, chains, limits, room)) {
    shapes.push_back(problem.dst_word <= 2 ? search.best_reads(search.best_lanes(guess.shape)).shape
                                           : guess.shape);
  }
  return shapes;
}

}  // namespace restride::detail
