// restride-race: docs/performance.md says what it prints.
#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <string_view>

#include "race/race.hpp"

namespace restride::bench {
namespace {

double microseconds_a_call(const Repeat& repeat, int calls) {
  const auto start = std::chrono::steady_clock::now();
  repeat(calls);
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
             .count() /
         calls;
}

/// The medians of rounds that take turns, so that a change of clock speed favours neither.
std::array<double, 2> time_both(const Heat& heat) {
  constexpr int rounds = 11;
  constexpr double round_microseconds = 1000;
  const std::array sides{&heat.rival, &heat.ours};
  std::array<int, 2> calls{};
  for (int k = 0; k < 2; ++k) {
    (*sides[k])(2);
    calls[k] = static_cast<int>(
        std::clamp(round_microseconds / microseconds_a_call(*sides[k], 4), 1.0, 1e5));
  }
  std::array<std::array<double, rounds>, 2> times{};
  for (int round = 0; round < rounds; ++round) {
    for (int k = 0; k < 2; ++k)
      times[k][round] = microseconds_a_call(*sides[k], std::min(calls[0], calls[1]));
  }
  for (auto& side : times) std::ranges::sort(side);
  return {times[0][rounds / 2], times[1][rounds / 2]};
}

struct Tally {
  int heats = 0;
  int lost = 0;
  int wrong = 0;

  void judge(const Heat& heat) {
    const auto [rival, ours] = time_both(heat);
    const bool loses = ours > 1.1 * rival && ours > rival + 0.15;
    const bool right = !heat.agree || heat.agree();
    std::printf("%-44s %10.3f %10.3f %6.2f%s\n", heat.name.c_str(), rival, ours, rival / ours,
                !right  ? "  WRONG"
                : loses ? "  lost"
                        : "");
    ++heats;
    lost += loses ? 1 : 0;
    wrong += right ? 0 : 1;
  }
};

int race(std::vector<std::string_view> words) {
  constexpr int longest_side = 1024;
  const bool verbs = !words.empty() && words.front() == "verbs";
  if (verbs) words.erase(words.begin());
  std::vector<int> sides;
  for (const std::string_view word : words) {
    int side = 0;
    if (std::from_chars(word.begin(), word.end(), side).ptr != word.end() || side < 1 ||
        side > longest_side) {
      std::fprintf(stderr,
                   "Usage: restride-race [SIDE ...]       deep_copy, Kokkos's and restride's\n"
                   "       restride-race verbs [SIDE ...] add, and each other verb\n"
                   "Each array has about SIDE^3 x 8 bytes, for sides from 1 to %d.\n",
                   longest_side);
      return 2;
    }
    sides.push_back(side);
  }
  if (sides.empty()) sides = verbs ? std::vector{256} : std::vector{2, 8, 16, 32, 48, 96, 160};

  std::printf("%-44s %10s %10s %6s\n", "microseconds a call", verbs ? "add" : "Kokkos",
              verbs ? "the verb" : "restride", "speed");
  Tally tally;
  const Judge judge = [&](const Heat& heat) { tally.judge(heat); };
  for (const int side : sides)
    verbs ? verb_heats(8.0 * side * side * side, judge) : deep_copy_heats(side, judge);
  std::printf("%d of %d are over 10%% and 0.15 us slower; %d are wrong\n", tally.lost, tally.heats,
              tally.wrong);
  return tally.wrong > 0 ? 1 : 0;
}

}  // namespace
}  // namespace restride::bench

int main(int argc, char** argv) {
  int status = 0;
  restride::bench::with_kokkos(argc, argv, [&] {
    status = restride::bench::race({argv + 1, argv + argc});
  });
  return status;
}
