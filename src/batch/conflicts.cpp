// Modulo any number, an operand's addresses lie on an arc, and operands whose arcs are apart share
// no byte. Modulo a stride of their array, the arcs of boxes are their ranges along the faster
// axes. So the operands are parted by one stride after another, and only those that stay together
// are compared exactly.
#include "batch/conflicts.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <span>

namespace restride::detail {
namespace {

/// As a modulus, this leaves addresses as they are.
constexpr std::int64_t whole_memory = std::int64_t{1} << 61;

enum class Use : std::uint8_t { reads, accumulates, writes };

struct Reach {
  std::int64_t start;  ///< The arc, whose end may pass the modulus.
  std::int64_t end;
  std::uintptr_t lowest;
  int entry;
  std::uint8_t operand;
  Use use;
};

using Reaches = std::span<Reach>;

class Search {
 public:
  explicit Search(const Entries& entries) : entries_(entries), leaders_(entries.list.size()) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
    found_.groups.assign(leaders_.size(), no_group);
  }

  Meetings run() && {
    std::vector<Reach> all = list_reaches();
    search(all, 0);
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
      const auto& [kind, in_place, data] = entries_.list[number];
      if (kind == Entry::nothing) continue;
      const Problem& problem = problem_of(number);
      const bool accumulates =
          problem.operation.inputs == 2 && (in_place[src_operand] || in_place[addend_operand]);
      for (int k = 0; k < problem.operands(); ++k) {
        if (in_place[k]) continue;
        all.push_back({0, 0,
                       reinterpret_cast<std::uintptr_t>(first_word(number, k)) + problem.lowest(k),
                       number, static_cast<std::uint8_t>(k),
                       k != dst_operand ? Use::reads
                       : accumulates    ? Use::accumulates
                                        : Use::writes});
      }
    }
    return all;
  }

  /// `tried` is the modulus that made this set.
  void search(Reaches set, std::int64_t tried) {
    constexpr int most_moduli = 40;
    const auto reads = static_cast<std::size_t>(
        std::count_if(set.begin(), set.end(), [](const Reach& r) { return r.use == Use::reads; }));
    if (set.size() < 2 || reads == set.size() || found_.conflict) return;
    if (set.size() == 2) return compare(set);

    // The blocks of a mesh are alike, so what parted the last one mostly parts this one.
    if (const auto known = parted_by_.find(tried); known != parted_by_.end()) {
      sort_by_arcs(set, known->second);
      if (part_at_gaps(set, known->second)) return;
    }

    // Gaps cost nothing, so every modulus is searched for them before anything is cut.
    const bool may_conflict = reads > 0 || std::any_of(set.begin(), set.end(), [](const Reach& r) {
                                return r.use == Use::writes;
                              });
    for (const bool cutting : {false, true}) {
      const std::int64_t first = next_modulus(set, tried);
      std::int64_t modulus = first;
      for (int tries = 0; tries < most_moduli && (may_conflict || !cutting); ++tries) {
        sort_by_arcs(set, modulus);
        if (cutting ? cut_in_two(set, modulus) : part_at_gaps(set, modulus)) {
          parted_by_[tried] = modulus;
          return;
        }
        modulus = next_modulus(set, modulus);
        if (modulus == first) break;
      }
    }
    compare(set);
  }

  /// The largest stride below the last, and after the smallest the whole memory again.
  [[nodiscard]] std::int64_t next_modulus(Reaches set, std::int64_t last) const {
    std::int64_t next = 0;
    for (const Reach& reach : set) {
      const Problem& problem = problem_of(reach.entry);
      for (int k = 0; k < problem.rank; ++k) {
        const std::int64_t pace = problem.axes[k].pace(reach.operand);
        if (pace < last && pace > problem.word(reach.operand)) next = std::max(next, pace);
      }
    }
    return next > 0 ? next : whole_memory;
  }

  void sort_by_arcs(Reaches set, std::int64_t modulus) const {
    for (Reach& reach : set) {
      const Problem& problem = problem_of(reach.entry);
      reach.start = static_cast<std::int64_t>(reach.lowest % modulus);
      reach.end = reach.start + problem.word(reach.operand);
      for (int k = 0; k < problem.rank; ++k) {
        const std::int64_t pace = problem.axes[k].pace(reach.operand);
        reach.end += (problem.axes[k].extent - 1) * (pace < modulus ? pace : pace % modulus);
      }
    }
    std::sort(set.begin(), set.end(),
              [](const Reach& a, const Reach& b) { return a.start < b.start; });
  }

  /// False, with nothing done, unless the gaps take a fair share off the largest cluster.
  bool part_at_gaps(Reaches set, std::int64_t modulus) {
    // Starting at a gap, no cluster passes the end of the list.
    std::int64_t covered = 0;
    for (const Reach& reach : set) covered = std::max(covered, reach.end - modulus);
    auto first = set.begin();
    for (; first != set.end() && first->start < covered; ++first) {
      covered = std::max(covered, first->end);
      first->start += modulus;
      first->end += modulus;
    }
    if (first == set.end()) return false;
    std::rotate(set.begin(), first, set.end());

    const auto cluster_at = [&](std::size_t from) {
      std::size_t to = from + 1;
      for (std::int64_t end = set[from].end; to < set.size() && set[to].start < end; ++to) {
        end = std::max(end, set[to].end);
      }
      return set.subspan(from, to - from);
    };
    for (std::size_t at = 0, size = 0; at < set.size(); at += size) {
      size = cluster_at(at).size();
      if (size > set.size() - 1 - set.size() / 64) return false;
    }
    for (std::size_t at = 0; at < set.size();) {
      const Reaches cluster = cluster_at(at);
      at += cluster.size();
      search(cluster, modulus);
    }
    return true;
  }

  /// Those that lie across a cut go to both halves. False if that leaves too many pairs.
  bool cut_in_two(Reaches set, std::int64_t modulus) {
    const std::int64_t cut = set[set.size() / 2].start;
    std::array<std::vector<Reach>, 2> halves;
    for (const Reach& reach : set) {
      if (reach.start < cut || reach.end > modulus) halves[0].push_back(reach);
      if (reach.end > cut) halves[1].push_back(reach);
    }
    const auto pairs = [](std::size_t count) { return count * count; };
    if (10 * (pairs(halves[0].size()) + pairs(halves[1].size())) > 9 * pairs(set.size())) {
      return false;
    }
    for (auto& half : halves) search(half, modulus);
    return true;
  }

  void compare(Reaches set) {
    // Keeping an order that was not needed costs only speed, so many are not compared at all.
    constexpr std::ptrdiff_t most_compared = 8;
    std::sort(set.begin(), set.end(), [](const Reach& a, const Reach& b) {
      return a.use != b.use ? a.use > b.use : a.entry < b.entry;
    });
    const auto reads =
        std::find_if(set.begin(), set.end(), [](const Reach& r) { return r.use == Use::reads; });
    const bool crowded = std::count_if(set.begin(), reads, [](const Reach& r) {
                           return r.use == Use::accumulates;
                         }) > most_compared;
    for (auto writer = set.begin(); writer != reads; ++writer) {
      const bool in_a_crowd = crowded && writer->use == Use::accumulates;
      if (in_a_crowd) join((reads - 1)->entry, writer->entry);
      for (auto other = in_a_crowd ? reads : writer + 1; other != set.end(); ++other) {
        if (!compare(*writer, *other)) return;
      }
    }
  }

  /// False for a conflict.
  bool compare(const Reach& writer, const Reach& other) {
    const auto elements = [&](const Reach& reach) {
      return ElementSet(problem_of(reach.entry), reach.operand,
                        first_word(reach.entry, reach.operand));
    };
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
  std::map<std::int64_t, std::int64_t> parted_by_;  ///< From the modulus that made a set.
  Meetings found_;
};

}  // namespace

Meetings find_meetings(const Entries& entries) { return Search(entries).run(); }

}  // namespace restride::detail
