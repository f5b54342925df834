#include "gpu/plan/tile_choice.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>

#include "gpu/plan/banks.hpp"
#include "gpu/plan/cost.hpp"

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

/// The shape at its probed cost. Where the banks hold it back, other lanes may do better.
Ranked probe(const Problem& problem, const GpuModel& gpu, const Chains& chains, TileShape shape) {
  BankUse use = probe_bank_use(problem, gpu.limits, chains, shape);
  Ranked best{tiled_cost(problem, gpu, shape, use), shape};
  constexpr float negligible = 1.03F;
  const int usual = shape.store_lanes;
  for (const int lanes : {8, 16, 4}) {
    if (lanes == usual || lanes >= 2 * shape.row_packs) continue;
    shape.store_lanes = lanes;
    if (tiled_cost(problem, gpu, shape, BankUse{}) * negligible >= best.cost) continue;
    const float cost =
        tiled_cost(problem, gpu, shape, probe_bank_use(problem, gpu.limits, chains, shape));
    if (cost < best.cost) best = {cost, shape};
  }
  return best;
}

}  // namespace

std::optional<TileShape> cheapest_shape(const Problem& problem, const Chains& chains,
                                        const TileLimits& limits, float rival) {
  constexpr std::size_t most_probed = 4;
  const bool probing = worth_probing(problem);
  std::array<Ranked, most_probed> room;
  std::optional<TileShape> best;
  for (const Ranked& guess :
       shortlist(problem, chains, limits, std::span(room).first(probing ? most_probed : 1))) {
    if (guess.cost >= rival) break;
    const Ranked known = probing ? probe(problem, limits.gpu, chains, guess.shape) : guess;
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
  for (const Ranked& guess : shortlist(problem, chains, limits, room)) {
    shapes.push_back(problem.dst_word <= 2 ? probe(problem, limits.gpu, chains, guess.shape).shape
                                           : guess.shape);
  }
  return shapes;
}

}  // namespace restride::detail
