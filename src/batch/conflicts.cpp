// Modulo any number, an operand's addresses lie on an arc, and operands whose arcs are apart share
// no byte. Modulo a stride of their array, the arcs of boxes are their ranges along the faster
// axes. So the operands are parted at the gaps on one stride's circle after another. Of those that
// stay together, only pairs whose arcs meet on every circle are compared exactly.
#include "batch/conflicts.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>

#include "batch/torus.hpp"
#include "core/text.hpp"

namespace restride::detail {
namespace {

/// As a modulus, this leaves addresses as they are.
constexpr std::int64_t whole_memory = std::int64_t{1} << 61;
constexpr std::size_t most_circles = max_axes + 2;

/// So many operands are always compared exactly, whatever that takes.
constexpr std::size_t few = 8;

constexpr std::int64_t most_sorted = 1 << 22;  ///< Dense runs.
constexpr std::int64_t steps_for_a_run = 32;
constexpr std::int64_t steps_for_a_comparison = 64;

enum class Use : std::uint8_t { reads, accumulates, writes };

struct Reach {
  Arc arc;
  std::uintptr_t lowest;
  int entry;
  std::uint8_t operand;
  Use use;
};

using Reaches = std::span<Reach>;

struct Circle {
  static constexpr std::int64_t no_gap = -1;

  std::int64_t modulus;
  /// A point that no arc passes. Later circles count from it, so that their strides need not divide
  /// this one.
  std::int64_t gap = no_gap;
  bool divides_all = true;  ///< Of the earlier strides, whose gaps then make no difference to it.
};

std::int64_t steps_allowed(Reaches set) {
  const auto log = static_cast<std::int64_t>(std::bit_width(set.size() | 2048U));
  return std::ssize(set) * log * log * log;
}

std::vector<int> numbers_below(std::size_t count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

void sort_by_start(Reaches set) {
  // Long lists are mostly in order already, which suits a merge sort.
  constexpr std::size_t long_list = 256;
  const auto before = [](const Reach& a, const Reach& b) { return a.arc.start < b.arc.start; };
  if (set.size() < long_list) return std::sort(set.begin(), set.end(), before);
  std::stable_sort(set.begin(), set.end(), before);
}

/// Puts the arcs in their order from a gap on, if there is one, so that none passes the list's end.
std::int64_t start_at_gap(Reaches set, std::int64_t modulus) {
  std::int64_t covered = 0;
  for (const auto& reach : set) {
    if (reach.arc.length > modulus) return Circle::no_gap;
    covered = std::max(covered, reach.arc.start + reach.arc.length - modulus);
  }
  sort_by_start(set);
  auto first = set.begin();
  for (; first != set.end() && first->arc.start < covered; ++first) {
    covered = std::max(covered, first->arc.start + first->arc.length);
    first->arc.start += modulus;
  }
  if (first == set.end()) return Circle::no_gap;
  std::rotate(set.begin(), first, set.end());
  return set.front().arc.start;
}

class Search {
 public:
  Search(const Entries& entries, std::int64_t spare_steps)
      : entries_(entries), leaders_(numbers_below(entries.list.size())), spare_(spare_steps) {
    found_.groups.assign(leaders_.size(), no_group);
  }

  Meetings run() && {
    std::vector<Reach> all = list_reaches();
    search(all);
    for (int entry = 0; entry < std::ssize(leaders_); ++entry) {
      if (found_.groups[entry] != no_group) found_.groups[entry] = leader(entry);
    }
    return std::move(found_);
  }

 private:
  [[nodiscard]] const Problem& problem_of(int entry) const {
    return entries_.kinds[entries_.list[entry].kind].problem;
  }

  [[nodiscard]] std::byte* first_word(int entry, int operand) const {
    return entries_.list[entry].data[operand] + problem_of(entry).origin[operand];
  }

  [[nodiscard]] std::vector<Reach> list_reaches() const {
    std::vector<Reach> all;
    all.reserve(2 * entries_.list.size());
    for (int number = 0; number < std::ssize(entries_.list); ++number) {
      const Entry& entry = entries_.list[number];
      if (entry.kind == Entry::nothing) continue;
      const Problem& problem = problem_of(number);
      for (int k = 0; k < problem.operands(); ++k) {
        if (entry.in_place[k]) continue;
        all.push_back({{},
                       reinterpret_cast<std::uintptr_t>(first_word(number, k)) + problem.lowest(k),
                       number,
                       static_cast<std::uint8_t>(k),
                       k != dst_operand    ? Use::reads
                       : entry.accumulates ? Use::accumulates
                                           : Use::writes});
      }
    }
    return all;
  }

  [[nodiscard]] ElementSet elements(const Reach& reach) const {
    return {problem_of(reach.entry), reach.operand, first_word(reach.entry, reach.operand)};
  }

  /// The set has stayed together on all of `circles_`.
  void search(Reaches set) {
    const auto reads = [](const Reach& reach) { return reach.use == Use::reads; };
    if (set.size() < 2 || found_.conflict || std::all_of(set.begin(), set.end(), reads)) return;
    if (set.size() == 2) {
      if (set[0].use < set[1].use) std::swap(set[0], set[1]);
      compare(set[0], set[1]);
      return;
    }
    const std::int64_t modulus = next_modulus(set);
    if (modulus == 0) return settle(set);

    Circle circle{modulus};
    for (std::size_t k = 1; k < circles_.size(); ++k) {
      if (circles_[k].modulus % modulus != 0) circle.divides_all = false;
    }
    circles_.push_back(circle);
    for (Reach& reach : set) reach.arc = arc_of(reach, circles_.size() - 1);
    const std::int64_t gap = circles_.back().gap = start_at_gap(set, modulus);
    for (auto from = set.begin(), to = from; from != set.end(); from = to) {
      if (gap == Circle::no_gap) to = set.end();
      for (std::int64_t end = from->arc.start + 1; to != set.end() && to->arc.start < end; ++to) {
        end = std::max(end, to->arc.start + to->arc.length);
      }
      if (to - from > 1) search({from, to});
    }
    circles_.pop_back();
  }

  /// The whole memory, then the strides from the largest down, then what divides them all, then 0.
  [[nodiscard]] std::int64_t next_modulus(Reaches set) const {
    if (circles_.empty()) return whole_memory;
    const auto fold_strides = [&](auto with) {
      std::int64_t result = 0;
      for (const Reach& reach : set) {
        const Problem& problem = problem_of(reach.entry);
        for (int k = 0; k < problem.rank; ++k) {
          const std::int64_t pace = problem.axes[k].pace(reach.operand);
          if (pace > problem.word(reach.operand)) result = with(result, pace);
        }
      }
      return result;
    };
    const std::int64_t last = circles_.back().modulus;
    const auto largest = [&](auto a, auto b) { return b < last ? std::max(a, b) : a; };
    std::int64_t next = circles_.size() + 1 < most_circles ? fold_strides(largest) : 0;
    if (next == 0) next = fold_strides([](auto a, auto b) { return a == b ? a : std::gcd(a, b); });
    return next < last && circles_.size() < most_circles ? next : 0;
  }

  [[nodiscard]] Arc arc_of(const Reach& reach, std::size_t circle) const {
    const Circle& own = circles_[circle];
    const auto wound = [&](std::int64_t bytes, bool is_address) {
      for (std::size_t k = 1; k < circle && !own.divides_all; ++k) {
        const Circle& earlier = circles_[k];
        if (earlier.gap == Circle::no_gap) continue;
        bytes = (bytes + (is_address ? earlier.modulus - earlier.gap : 0)) % earlier.modulus;
      }
      return bytes < own.modulus ? bytes : bytes % own.modulus;
    };
    const Problem& problem = problem_of(reach.entry);
    Arc arc{wound(static_cast<std::int64_t>(reach.lowest % whole_memory), true),
            problem.word(reach.operand)};
    for (const Axis& axis : std::span(problem.axes).first(problem.rank)) {
      arc.length += (axis.extent - 1) * wound(axis.pace(reach.operand), false);
    }
    return arc;
  }

  /// For a set that no gap parts.
  void settle(Reaches set) {
    const auto adds = std::partition(set.begin(), set.end(),
                                     [](const Reach& r) { return r.use == Use::accumulates; });
    const auto reads =
        std::partition(adds, set.end(), [](const Reach& r) { return r.use == Use::writes; });
    Torus torus;
    for (const Circle& circle : circles_) torus.circles.push_back(circle.modulus);
    torus.arcs.reserve(set.size() * circles_.size());
    for (const Reach& reach : set) {
      for (std::size_t k = 0; k < circles_.size(); ++k) torus.arcs.push_back(arc_of(reach, k));
    }
    if (adds != set.end()) check(torus, set, adds - set.begin(), reads - set.begin());
    if (adds != set.begin() && !found_.conflict) group(torus, {set.begin(), adds});
  }

  /// The set lists `adds` adds in place, then the other outputs up to `outputs`, then the inputs.
  /// If its dense runs are few enough to sort, the pairs get only as many steps as that would take.
  void check(const Torus& torus, Reaches set, std::size_t adds, std::size_t outputs) {
    const std::int64_t allowed = spare_ + steps_allowed(set);
    std::int64_t runs = 0;
    for (const Reach& reach : set) runs += std::min(runs_in(reach), most_sorted);
    const std::int64_t by_runs = runs < most_sorted ? steps_for_a_run * runs : allowed + 1;
    const std::int64_t granted = std::min(allowed, by_runs);
    std::int64_t left = granted;
    std::int64_t comparing = spare_ + 8 * steps_for_a_comparison * std::ssize(set);
    const auto visit = [&](int a, int b) {
      if (a == b) return true;
      if (set[a].use < set[b].use) std::swap(a, b);
      const std::int64_t steps = set.size() > few ? steps_to_compare(set[a], set[b]) : 0;
      left -= steps;
      comparing -= steps;
      return compare(set[a], set[b]) && comparing >= 0;
    };
    std::vector<int> all = numbers_below(set.size());
    std::vector<int> writers(all.begin() + adds, all.begin() + outputs);
    const std::span<int> list(all);
    const bool done =
        for_each_meeting(torus, list.first(adds), list.subspan(outputs), left, visit) &&
        for_each_meeting(torus, writers, all, left, visit);
    spare_ = std::clamp<std::int64_t>(std::min(allowed - granted + left, comparing), 0, spare_);
    if (done || found_.conflict) return;
    if (by_runs <= allowed) return check_runs(set);
    const auto [first, last] = std::minmax_element(
        set.begin(), set.end(), [](const Reach& a, const Reach& b) { return a.entry < b.entry; });
    fail("checking the batch for overlaps would take too long: ", set.size(),
         " operands, from entry ", first->entry, " to entry ", last->entry,
         ", lie among each other with too many strides; list them in smaller batches");
  }

  /// The axis along which the words are dense, if there is one.
  [[nodiscard]] const Axis* dense_axis(const Reach& reach) const {
    const Problem& problem = problem_of(reach.entry);
    for (const Axis& axis : std::span(problem.axes).first(problem.rank)) {
      if (axis.pace(reach.operand) == problem.word(reach.operand)) return &axis;
    }
    return nullptr;
  }

  [[nodiscard]] std::int64_t runs_in(const Reach& reach) const {
    const Axis* dense = dense_axis(reach);
    return problem_of(reach.entry).words() / (dense != nullptr ? dense->extent : 1);
  }

  /// With unlike strides, the exact comparison may try each run of one operand.
  [[nodiscard]] std::int64_t steps_to_compare(const Reach& a, const Reach& b) const {
    constexpr std::int64_t most_runs = 1 << 15;
    const ElementSet x = elements(a);
    const ElementSet y = elements(b);
    const bool alike = std::is_permutation(
        x.steps.begin(), x.steps.begin() + x.rank, y.steps.begin(), y.steps.begin() + y.rank,
        [](const auto& p, const auto& q) { return p.stride == q.stride; });
    return steps_for_a_comparison + (alike ? 0 : 2 * std::min({runs_in(a), runs_in(b), most_runs}));
  }

  void check_runs(Reaches set) {
    std::vector<Reach> runs;
    for (const Reach& reach : set) {
      const Problem& problem = problem_of(reach.entry);
      const Axis* dense = dense_axis(reach);
      const std::size_t first = runs.size();
      runs.push_back(reach);
      runs.back().arc = {static_cast<std::int64_t>(reach.lowest % whole_memory),
                         problem.word(reach.operand) * (dense != nullptr ? dense->extent : 1)};
      for (const Axis& axis : std::span(problem.axes).first(problem.rank)) {
        const std::size_t more = &axis == dense ? 0 : (runs.size() - first) * (axis.extent - 1);
        for (std::size_t k = first; k < first + more; ++k) {
          runs.push_back(runs[k]);
          runs.back().arc.start += axis.pace(reach.operand);
        }
      }
    }
    sort_by_start(runs);
    const auto end = [](const Reach& run) { return run.arc.start + run.arc.length; };
    std::array<Reach, 3> furthest{};  // Of each use.
    for (const Reach& run : runs) {
      for (const Reach& before : furthest) {
        if (end(before) <= run.arc.start || (run.use == before.use && run.use != Use::writes))
          continue;
        const auto [other, writer] =
            std::minmax(run, before, [](const Reach& a, const Reach& b) { return a.use < b.use; });
        found_.conflict = {writer.entry, other.entry, other.operand, Overlap::yes};
        return;
      }
      Reach& record = furthest.at(static_cast<std::size_t>(run.use));
      if (end(run) > end(record)) record = run;
    }
  }

  /// Keeping an order that was not needed costs only speed. So of many adds, those whose arcs meet
  /// are joined without a comparison, and all are if too many pairs meet.
  void group(const Torus& torus, Reaches adds) {
    std::vector<int> some = numbers_below(adds.size());
    std::vector<int> others = some;
    std::int64_t left = steps_allowed(adds);
    std::size_t groups = adds.size();
    const bool done = for_each_meeting(torus, some, others, left, [&](int a, int b) {
      if (leader(adds[a].entry) == leader(adds[b].entry)) return true;
      if (adds.size() <= few) return compare(adds[a], adds[b]);
      join(adds[a].entry, adds[b].entry);
      return --groups > 1;
    });
    if (done) return;
    for (const Reach& add : adds) join(adds[0].entry, add.entry);
  }

  /// False for a conflict.
  bool compare(const Reach& writer, const Reach& other) {
    if (writer.entry == other.entry) return true;
    const Overlap verdict = overlap(elements(writer), elements(other));
    if (verdict == Overlap::no) return true;
    if (writer.use == Use::accumulates && other.use == Use::accumulates) {
      join(writer.entry, other.entry);
      return true;
    }
    found_.conflict = {writer.entry, other.entry, other.operand, verdict};
    return false;
  }

  int leader(int entry) {
    while (leaders_[entry] != entry) {
      leaders_[entry] = leaders_[leaders_[entry]];
      entry = leaders_[entry];
    }
    return entry;
  }

  void join(int a, int b) {
    const int first = leader(a);
    leaders_[leader(b)] = found_.groups[a] = found_.groups[b] = first;
  }

  const Entries& entries_;
  std::vector<int> leaders_;
  std::vector<Circle> circles_;
  std::int64_t spare_;
  Meetings found_;
};

}  // namespace

Meetings find_meetings(const Entries& entries, std::int64_t spare_steps) {
  return Search(entries, spare_steps).run();
}

}  // namespace restride::detail
