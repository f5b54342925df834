// Two arcs meet if one holds the other's start. The starts are halved again and again, and arcs
// that hold all of a part go on with it to the next circle: a segment tree that is never stored.
#include "batch/torus.hpp"

#include <algorithm>

namespace restride::detail {
namespace {

using Boxes = std::span<int>;

struct Pairing {
  const Torus& torus;
  std::int64_t& steps_left;
  const std::function<bool(int, int)>& visit;
  std::size_t circles = torus.circles.size();

  [[nodiscard]] const Arc& arc(int box, std::size_t circle) const {
    return torus.arcs[box * circles + circle];
  }

  [[nodiscard]] std::int64_t distance(std::int64_t from, std::int64_t to,
                                      std::size_t circle) const {
    return to - from + (to < from ? torus.circles[circle] : 0);
  }

  static bool few(Boxes a, Boxes b) { return a.size() * b.size() <= 8 * (a.size() + b.size()); }

  /// All pairs are known to meet on the circles before this one.
  bool pair(Boxes a, Boxes b, std::size_t circle) {
    if (circle == circles || few(a, b)) return try_all(a, b, circle);
    return hold(a, b, circle, false) && hold(b, a, circle, true);
  }

  bool try_all(Boxes a, Boxes b, std::size_t first) {
    for (const int one : a) {
      for (const int other : b) {
        std::size_t circle = first;
        for (; circle < circles; ++circle) {
          const Arc& x = arc(one, circle);
          const Arc& y = arc(other, circle);
          if (distance(x.start, y.start, circle) >= x.length &&
              distance(y.start, x.start, circle) >= y.length) {
            break;
          }
        }
        steps_left -= static_cast<std::int64_t>(circle - first) + 1;
        if (steps_left < 0 || (circle == circles && !visit(one, other))) return false;
      }
    }
    return true;
  }

  /// The pairs in which one of `holders` holds the start of one of `held`. Equal starts count only
  /// while the lists are not `swapped`.
  bool hold(Boxes holders, Boxes held, std::size_t circle, bool swapped) {
    if (few(holders, held)) {
      return swapped ? try_all(held, holders, circle) : try_all(holders, held, circle);
    }
    steps_left -= 2 * (std::ssize(holders) + std::ssize(held));
    if (steps_left < 0) return false;
    const auto start = [&](int box) { return arc(box, circle).start; };
    const auto [first, last] = std::minmax_element(
        held.begin(), held.end(), [&](int a, int b) { return start(a) < start(b); });
    const std::int64_t low = start(*first);
    const std::int64_t high = start(*last);
    const auto holds_up_to = [&](int box, std::int64_t end) {
      const std::int64_t offset = distance(start(box), low, circle);
      return (offset > 0 || !swapped) && offset + end - low < arc(box, circle).length;
    };
    const auto some = std::partition(holders.begin(), holders.end(),
                                     [&](int box) { return holds_up_to(box, high); });
    const auto none = std::partition(some, holders.end(), [&](int box) {
      return holds_up_to(box, low) || (low <= start(box) && start(box) + swapped <= high);
    });
    const Boxes all(holders.begin(), some);
    if (!(swapped ? pair(held, all, circle + 1) : pair(all, held, circle + 1))) return false;
    if (some == none) return true;

    const auto middle = held.begin() + std::ssize(held) / 2;
    std::nth_element(held.begin(), middle, held.end(),
                     [&](int a, int b) { return start(a) < start(b); });
    return hold({some, none}, {held.begin(), middle}, circle, swapped) &&
           hold({some, none}, {middle, held.end()}, circle, swapped);
  }
};

}  // namespace

bool for_each_meeting(const Torus& torus, std::span<int> a, std::span<int> b,
                      std::int64_t& steps_left, const std::function<bool(int, int)>& visit) {
  return Pairing{torus, steps_left, visit}.pair(a, b, 0);
}

}  // namespace restride::detail
