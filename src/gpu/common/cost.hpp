// Estimates a kernel's time on a GPU, as a multiple of a plain copy's.
#pragma once

#include <algorithm>
#include <vector>

#include "core/geometry.hpp"
#include "gpu/common/model.hpp"

namespace restride::detail {

/// The destination's sectors that no kernel can write whole.
float partial_sectors_per_word(const Problem& problem);

/// Their share of all its sectors.
float partial_share(const Problem& problem);

inline bool writes_sectors_in_part(const Problem& problem) { return partial_share(problem) > 0.5F; }

/// Whether a tile has nothing to offer. No input's order differs from the destination's, unless the
/// first-level cache holds it, and either the words are wide or gaps keep narrow ones from moving
/// in packs.
bool needs_no_tile(const Problem& problem);

/// The least that memory allows if the destination is dense: an input's gaps within sectors are
/// read too, and what it repeats is read once.
float input_sectors(const Problem& problem);

/// What the inputs cost again, taken in the destination's order, where they repeat so seldom that
/// the cache has lost them.
float repeats_from_memory(const Problem& problem, const GpuModel& gpu);

inline float ratio(std::int64_t a, std::int64_t b) {
  return static_cast<float>(a) / static_cast<float>(b);
}

/// For each byte of runs of this length, what the sectors at their ends cost.
float partial_sectors(const GpuModel& gpu, int alignment, std::int64_t run_bytes);

template <class Choice>
struct Ranked {
  float cost;
  Choice choice;
};

/// Keeps the `count` cheapest, in order, and of equals the first.
template <class Choice>
void offer(std::vector<Ranked<Choice>>& list, std::size_t count, float cost, const Choice& choice) {
  if (list.size() == count && cost >= list.back().cost) return;
  if (list.size() == count) list.pop_back();
  const auto dearer = [&](const Ranked<Choice>& other) { return other.cost > cost; };
  list.insert(std::find_if(list.begin(), list.end(), dearer), {cost, choice});
}

}  // namespace restride::detail
