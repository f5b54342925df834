#include "batch/schedule.hpp"

#include <algorithm>
#include <tuple>

#include "batch/slabs.hpp"
#include "core/simplify.hpp"

namespace restride::detail {
namespace {

/// A shape's destination as dense rows.
struct RowPattern {
  int width = 1;  ///< Words.
  std::int64_t rows = 1;
  std::int64_t pitch = 0;
  std::uint64_t hash = 0;     ///< Of all but the width. A collision costs only speed.
  int sparser = dst_operand;  ///< The operand whose words lie furthest apart.
};

RowPattern pattern_of(const Problem& problem) {
  RowPattern pattern;
  const int first = problem.axes[0].stride[dst_operand] == problem.dst_word ? 1 : 0;
  if (first > 0) pattern.width = static_cast<int>(problem.axes[0].extent);
  if (first < problem.rank) pattern.pitch = problem.axes[first].stride[dst_operand];
  pattern.hash = problem.dst_word;
  for (int k = first; k < problem.rank; ++k) {
    pattern.rows *= problem.axes[k].extent;
    pattern.hash = mixed(pattern.hash, problem.axes[k].extent, problem.axes[k].stride[dst_operand]);
  }
  const auto spread = [&](int k) { return problem.span(k) / problem.word(k); };
  for (int k = src_operand; k < problem.operands(); ++k) {
    if (spread(k) > spread(pattern.sparser)) pattern.sparser = k;
  }
  return pattern;
}

class Scheduler {
 public:
  Scheduler(std::span<const Shape> shapes, int lanes) : shapes_(shapes), lanes_(lanes) {
    patterns_.reserve(shapes.size());
    for (const Shape& shape : shapes) patterns_.push_back(pattern_of(shape.kind.problem));
  }

  Schedule run(std::span<const Placed> placed) && {
    schedule_.parts.reserve(placed.size());
    leading_.reserve(placed.size());
    std::vector<Part> narrow;
    narrow.reserve(lanes_ > 0 ? placed.size() : 0);
    std::vector<Placed> grouped;
    for (const Placed& each : placed) {
      const RowPattern& pattern = pattern_at(each.part);
      if (each.group != no_group) {
        grouped.push_back(each);
      } else if (shapes_[each.part.shape].by_words && pattern.rows > 1 &&
                 2 * pattern.width <= lanes_) {
        narrow.push_back(each.part);
      } else {
        add_abreast({&each.part, 1});
      }
    }
    add_neighbours(narrow);
    add_groups(grouped);

    // Tasks that run at the same time then find each other's sectors in the cache.
    std::stable_sort(leading_.begin(), leading_.end(),
                     [](const Located& a, const Located& b) { return a.address < b.address; });
    schedule_.leading = static_cast<int>(leading_.size());
    schedule_.tasks.reserve(leading_.size() + turns_.size());
    for (auto [address, task] : leading_) {
      if (task.widths == Task::in_turn) {
        task.first += schedule_.leading;
        task.end += schedule_.leading;
      }
      schedule_.tasks.push_back(task);
    }
    schedule_.tasks.insert(schedule_.tasks.end(), turns_.begin(), turns_.end());
    return std::move(schedule_);
  }

 private:
  struct Located {
    std::uintptr_t address;
    Task task;
  };

  [[nodiscard]] const RowPattern& pattern_at(const Part& part) const {
    return patterns_[part.shape];
  }

  static std::uintptr_t address_of(const Part& part, int operand = dst_operand) {
    return reinterpret_cast<std::uintptr_t>(part.at[operand]);
  }

  /// Finds the parts whose rows take turns in the destination, such as the ghost cells at both ends
  /// of a grid's rows.
  void add_neighbours(std::vector<Part>& parts) {
    const auto key = [&](const Part& part) {
      return std::tuple(pattern_at(part).hash, address_of(part));
    };
    std::sort(parts.begin(), parts.end(),
              [&](const Part& a, const Part& b) { return key(a) < key(b); });
    for (auto first = parts.begin(), end = first; first != parts.end(); first = end) {
      const RowPattern& lead = pattern_at(*first);
      for (int width = 0; end != parts.end() && end - first < Task::max_abreast; ++end) {
        const RowPattern& next = pattern_at(*end);
        width += next.width;
        if (next.hash != lead.hash || next.rows != lead.rows || 2 * width > lanes_ ||
            address_of(*end) - address_of(*first) >= static_cast<std::uintptr_t>(lead.pitch)) {
          break;
        }
      }
      add_abreast({first, end});
    }
  }

  void add_abreast(std::span<const Part> parts) {
    const Part& lead = parts.front();
    const Shape& shape = shapes_[lead.shape];
    const RowPattern& pattern = pattern_at(lead);
    Task task{static_cast<int>(schedule_.parts.size())};
    schedule_.parts.insert(schedule_.parts.end(), parts.begin(), parts.end());
    std::int64_t steps = shape.steps;
    std::int64_t grain = shape.grain;
    if (parts.size() > 1) {
      int width = pattern.width;
      task.widths = static_cast<std::uint32_t>(width);
      for (std::size_t k = 1; k < parts.size(); ++k) {
        task.widths |= static_cast<std::uint32_t>(pattern_at(parts[k]).width) << (8 * k);
        width += pattern_at(parts[k]).width;
      }
      steps = pattern.rows;
      grain = lanes_ / width * ceil_div(grain, lanes_);
    }
    const int operand = shape.by_words ? pattern.sparser : dst_operand;
    for (std::int64_t first = 0; first < steps; first += grain) {
      task.first = static_cast<int>(first);
      task.end = static_cast<int>(std::min(first + grain, steps));
      const std::int64_t word = shape.by_words ? first * (shape.steps / steps) : 0;
      leading_.push_back(
          {address_of(lead, operand) + shape.kind.problem.offset(operand, word), task});
    }
  }

  void add_groups(std::vector<Placed>& placed) {
    std::stable_sort(placed.begin(), placed.end(),
                     [](const Placed& a, const Placed& b) { return a.group < b.group; });
    std::vector<Member> members;
    for (auto at = placed.begin(); at != placed.end();) {
      const auto first_part = static_cast<int>(schedule_.parts.size());
      const std::int64_t grain = shapes_[at->part.shape].grain;
      members.clear();
      for (const int group = at->group; at != placed.end() && at->group == group; ++at) {
        members.push_back({&shapes_[at->part.shape].kind.problem, address_of(at->part)});
        schedule_.parts.push_back(at->part);
      }
      for_each_slab(members, grain, [&](std::uintptr_t address, std::span<const Task> turns) {
        const auto first = static_cast<int>(turns_.size());
        for (Task turn : turns) {
          turn.part += first_part;
          turns_.push_back(turn);
        }
        leading_.push_back({address, {0, first, static_cast<int>(turns_.size()), Task::in_turn}});
      });
    }
  }

  std::span<const Shape> shapes_;
  int lanes_;
  std::vector<RowPattern> patterns_;
  std::vector<Located> leading_;
  std::vector<Task> turns_;
  Schedule schedule_;
};

}  // namespace

Placed place(const Entry& entry, int group, std::span<const Shape> shapes, int shape) {
  const auto [dst, a, b] = pointers_of(shapes[shape].kind.problem, entry.data);
  const auto& moves = entry.moves;
  return {{{dst, a, b}, static_cast<std::uint32_t>(shape), {moves[0], moves[1], moves[2]}}, group};
}

Schedule make_schedule(std::span<const Shape> shapes, std::span<const Placed> placed, int lanes) {
  return Scheduler(shapes, lanes).run(placed);
}

}  // namespace restride::detail
