#include "batch/slabs.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/integers.hpp"
#include "core/overlap.hpp"

namespace restride::detail {
namespace {

/// Whether its words come in the order of their addresses, and none lies across a pack's end.
bool can_cut(const Member& member) {
  const Problem& problem = *member.problem;
  return problem.alignment(dst_operand, 0) >= problem.dst_word &&
         ElementSet(problem, dst_operand, nullptr).nested();
}

std::int64_t words_before(const Member& member, std::uintptr_t address) {
  if (address <= member.dst) return 0;
  const Problem& problem = *member.problem;
  auto left = static_cast<std::int64_t>(address - member.dst) - 1;
  std::int64_t last = 0;
  for (int k = problem.rank - 1; k >= 0; --k) {
    const Axis& axis = problem.axes[k];
    const std::int64_t index = std::min(axis.extent - 1, left / axis.stride[dst_operand]);
    left -= index * axis.stride[dst_operand];
    last = last * axis.extent + index;
  }
  return last + 1;
}

/// From a sample of the words. A cut adds a turn for each member that lies across it, so there are
/// fewer where there are many of those.
std::vector<std::uintptr_t> choose_cuts(std::span<const Member> members, std::int64_t grain) {
  constexpr std::int64_t most_samples = 1 << 17;
  constexpr std::int64_t words_in_a_turn = 256;
  std::int64_t words = 0;
  for (const Member& member : members) words += member.problem->words();
  const std::int64_t spacing = std::max(words_in_a_turn, words / most_samples);

  // With the change in the number of members that lie across the address.
  std::vector<std::pair<std::uintptr_t, int>> samples;
  for (const auto& [problem, dst] : members) {
    const std::int64_t count = problem->words();
    for (std::int64_t word = 0; word < count; word += spacing) {
      samples.emplace_back(dst + problem->offset(dst_operand, word),
                           (word == 0 ? 1 : 0) - (word + spacing >= count ? 1 : 0));
    }
  }
  std::sort(samples.begin(), samples.end());

  std::vector<std::uintptr_t> cuts{samples.front().first};
  std::int64_t taken = 0;
  std::int64_t across = 0;
  for (const auto& [address, change] : samples) {
    const std::uintptr_t cut = address - address % sector_bytes;
    if (cut > cuts.back() && taken >= std::max(grain / spacing, across)) {
      cuts.push_back(cut);
      taken = 0;
    }
    ++taken;
    across += change;
  }
  return cuts;
}

}  // namespace

void for_each_slab(std::span<const Member> members, std::int64_t grain,
                   const std::function<void(std::uintptr_t, std::span<const Task>)>& visit) {
  const std::vector<std::uintptr_t> cuts = std::all_of(members.begin(), members.end(), can_cut)
                                               ? choose_cuts(members, grain)
                                               : std::vector<std::uintptr_t>{0};
  std::vector<std::vector<Task>> slabs(cuts.size());
  for (int number = 0; number < std::ssize(members); ++number) {
    const Member& member = members[number];
    const std::int64_t words = member.problem->words();
    for (std::int64_t first = 0, end = 0; first < words; first = end) {
      const auto next = std::upper_bound(cuts.begin(), cuts.end(),
                                         member.dst + member.problem->offset(dst_operand, first));
      end = next == cuts.end() ? words : words_before(member, *next);
      slabs[next - cuts.begin() - 1].push_back(
          {number, static_cast<int>(first), static_cast<int>(end)});
    }
  }
  for (std::size_t k = 0; k < slabs.size(); ++k) {
    if (!slabs[k].empty()) visit(cuts[k], slabs[k]);
  }
}

}  // namespace restride::detail
