// Cuts a launch's parts into tasks of about equal work, in the order of their addresses.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "batch/conflicts.hpp"
#include "core/tasks.hpp"

namespace restride::detail {

/// A kind of entry, or a piece of one, as a kernel will take it.
struct Shape {
  Kind kind;
  std::int64_t steps;  ///< Its words, unless it goes by tiles.
  std::int64_t grain;  ///< The steps that make a task.
  bool by_words = true;
};

/// Remembers which shapes a kind became, in each of a few roles.
class ShapesOfKinds {
 public:
  ShapesOfKinds(const Entries& entries, int roles)
      : kinds_(entries.kinds), ranges_(kinds_.size() * roles) {}

  /// The first and the end. The first time, `make(kind)` appends them to `shapes`.
  template <class Make>
  std::pair<int, int> get(const Entry& entry, int role, const std::vector<Shape>& shapes,
                          const Make& make) {
    auto& [first, end] = ranges_[role * kinds_.size() + entry.kind];
    if (end == 0) {
      first = static_cast<int>(shapes.size());
      make(kinds_[entry.kind]);
      end = static_cast<int>(shapes.size());
    }
    return {first, end};
  }

 private:
  std::span<const Kind> kinds_;
  std::vector<std::pair<int, int>> ranges_;
};

/// A shape at the addresses of an entry. One that is in a group goes by words.
struct Placed {
  Part part;
  int group;
};

Placed place(const Entry& entry, int group, std::span<const Shape> shapes, int shape);

struct Schedule {
  std::vector<Part> parts;
  std::vector<Task> tasks;
  int leading = 0;  ///< These tasks may run in any order. The rest are reached through them.
};

/// `placed` is in the order listed. Parts run abreast on teams of `lanes` threads, if that is not
/// zero.
Schedule make_schedule(std::span<const Shape> shapes, std::span<const Placed> placed, int lanes);

}  // namespace restride::detail
