#include "core/overlap.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <numeric>

#include "core/strides.hpp"

namespace restride::detail {
namespace {

/// Is there a sum of multiples of some strides, each up to its own count, within an interval?
class BoundedSum {
 public:
  void add(std::int64_t stride, std::int64_t most) {
    if (stride == 0 || most == 0) return;
    int k = size_++;
    for (; k > 0 && terms_[k - 1].stride > stride; --k) terms_[k] = terms_[k - 1];
    terms_[k] = {stride, most};
  }

  Overlap reaches(std::int64_t low, std::int64_t high) {
    merge(low, high);
    for (int k = 0; k < size_; ++k) {
      Term& term = terms_[k];
      term.reach = term.stride * term.most + (k > 0 ? terms_[k - 1].reach : 0);
      term.step = std::gcd(term.stride, k > 0 ? terms_[k - 1].step : 0);
    }
    if (search(size_ - 1, low, high)) return Overlap::yes;
    return steps_left_ < 0 ? Overlap::undecided : Overlap::no;
  }

 private:
  struct Term {
    std::int64_t stride;
    std::int64_t most;
    std::int64_t reach = 0;  ///< The largest sum of this term and the smaller ones.
    std::int64_t step = 0;   ///< What divides every such sum.
  };

  /// Folds away terms that leave no gaps: into the interval, or into a smaller term.
  void merge(std::int64_t& low, std::int64_t high) {
    int kept = 0;
    for (int k = 0; k < size_; ++k) {
      const Term term = terms_[k];
      if (term.stride <= high - low + 1) {
        low -= term.stride * term.most;
        continue;
      }
      const auto fills = [&](const Term& small) {
        return term.stride % small.stride == 0 && term.stride / small.stride <= small.most + 1;
      };
      const auto small = std::find_if(terms_.begin(), terms_.begin() + kept, fills);
      if (small == terms_.begin() + kept) {
        terms_[kept++] = term;
      } else {
        small->most += term.stride / small->stride * term.most;
      }
    }
    size_ = kept;
  }

  bool search(int k, std::int64_t low, std::int64_t high) {
    if (high < 0) return false;
    if (low <= 0) return true;
    if (k < 0) return false;
    const Term& term = terms_[k];
    if (low > term.reach || high - high % term.step < low) return false;
    const std::int64_t missing = low - (k > 0 ? terms_[k - 1].reach : 0);
    const std::int64_t first = missing > 0 ? (missing + term.stride - 1) / term.stride : 0;
    const std::int64_t last = std::min(term.most, high / term.stride);
    for (std::int64_t n = first; n <= last && --steps_left_ >= 0; ++n) {
      if (search(k - 1, low - n * term.stride, high - n * term.stride)) return true;
    }
    return false;
  }

  std::array<Term, std::size_t{2} * max_axes> terms_;
  int size_ = 0;
  std::int64_t steps_left_ = 4'000'000;
};

}  // namespace

ElementSet::ElementSet(std::uintptr_t lowest, std::int64_t element, std::span<const Step> steps)
    : lowest(lowest), element(element) {
  for (const Step& step : steps) add_axis(step.most + 1, step.stride);
}

ElementSet::ElementSet(const Array& array)
    : lowest(reinterpret_cast<std::uintptr_t>(array.data)), element(element_bytes(array)) {
  for (int k = 0; k < array.rank; ++k) add_axis(array.extents[k], byte_stride(array, k));
}

ElementSet::ElementSet(const Problem& problem, int operand, const std::byte* first)
    : lowest(reinterpret_cast<std::uintptr_t>(first)), element(problem.word(operand)) {
  for (int k = 0; k < problem.rank; ++k) {
    add_axis(problem.axes[k].extent, problem.axes[k].stride[operand]);
  }
}

void ElementSet::add_axis(std::int64_t extent, std::int64_t stride) {
  if (extent == 1) return;
  const Step& step = steps[rank++] = {std::abs(stride), extent - 1};
  last += step.stride * step.most;
  if (stride < 0) lowest -= step.stride * step.most;
}

bool ElementSet::nested() const {
  for (int k = 0; k < rank; ++k) {
    std::int64_t faster = element;
    for (int j = 0; j < rank; ++j) {
      if (j != k && steps[j].stride <= steps[k].stride) faster += steps[j].stride * steps[j].most;
    }
    if (steps[k].stride < faster) return false;
  }
  return true;
}

Overlap overlap(const ElementSet& a, const ElementSet& b) {
  const auto gap = static_cast<std::int64_t>(b.lowest - a.lowest);
  if (gap >= a.last + a.element || gap <= -b.last - b.element) return Overlap::no;
  // Counting b's indices down from its highest element makes every term positive.
  BoundedSum sum;
  for (const ElementSet* side : {&a, &b}) {
    for (int k = 0; k < side->rank; ++k) sum.add(side->steps[k].stride, side->steps[k].most);
  }
  return sum.reaches(gap + b.last - a.element + 1, gap + b.last + b.element - 1);
}

Overlap self_overlap(const ElementSet& all) {
  if (all.nested()) return Overlap::no;
  // Two indices collide if their differences sum to less than an element. Axis k is the first that
  // differs.
  for (int k = 0; k < all.rank; ++k) {
    BoundedSum sum;
    sum.add(all.steps[k].stride, all.steps[k].most - 1);
    std::int64_t target = -all.steps[k].stride;
    for (int j = k + 1; j < all.rank; ++j) {
      sum.add(all.steps[j].stride, 2 * all.steps[j].most);
      target += all.steps[j].stride * all.steps[j].most;
    }
    const Overlap found = sum.reaches(target - all.element + 1, target + all.element - 1);
    if (found != Overlap::no) return found;
  }
  return Overlap::no;
}

bool identical(const Array& a, const Array& b) {
  if (a.data != b.data || a.element_size != b.element_size) return false;
  for (int k = 0; k < a.rank; ++k) {
    if (byte_stride(a, k) != byte_stride(b, k)) return false;
  }
  return true;
}

}  // namespace restride::detail
