#include "core/overlap.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>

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

  std::array<Term, std::size_t{2} * max_rank> terms_;
  int size_ = 0;
  std::int64_t steps_left_ = 4'000'000;
};

std::int64_t element_bytes(const Array& array) {
  return static_cast<std::int64_t>(array.element_size);
}

/// Bytes from the first element to the last one's start.
std::int64_t last_offset(const Array& array) {
  std::int64_t offset = 0;
  for (int k = 0; k < array.rank; ++k) offset += (array.extents[k] - 1) * array.strides[k];
  return offset * element_bytes(array);
}

/// True of every layout in which each axis steps over all the faster ones.
bool nested(const Array& array) {
  for (int k = 0; k < array.rank; ++k) {
    if (array.extents[k] == 1) continue;
    std::int64_t faster = 0;
    for (int j = 0; j < array.rank; ++j) {
      if (j != k && array.strides[j] <= array.strides[k]) {
        faster += (array.extents[j] - 1) * array.strides[j];
      }
    }
    if (array.strides[k] <= faster) return false;
  }
  return true;
}

}  // namespace

Overlap overlap(const Array& a, const Array& b) {
  const auto gap = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(b.data) -
                                             reinterpret_cast<std::uintptr_t>(a.data));
  if (gap >= last_offset(a) + element_bytes(a) || gap <= -last_offset(b) - element_bytes(b)) {
    return Overlap::no;
  }
  // Counting b's indices down from its last element makes every term positive.
  BoundedSum sum;
  for (const Array* array : {&a, &b}) {
    for (int k = 0; k < array->rank; ++k) {
      if (array->extents[k] == 1) continue;
      sum.add(array->strides[k] * element_bytes(*array), array->extents[k] - 1);
    }
  }
  const std::int64_t target = gap + last_offset(b);
  return sum.reaches(target - element_bytes(a) + 1, target + element_bytes(b) - 1);
}

Overlap self_overlap(const Array& array) {
  if (nested(array)) return Overlap::no;
  // Two indices collide if their differences sum to zero. Axis k is the first that differs.
  for (int k = 0; k < array.rank; ++k) {
    if (array.extents[k] == 1) continue;
    BoundedSum sum;
    sum.add(array.strides[k], array.extents[k] - 2);
    std::int64_t target = -array.strides[k];
    for (int j = k + 1; j < array.rank; ++j) {
      sum.add(array.strides[j], 2 * (array.extents[j] - 1));
      target += array.strides[j] * (array.extents[j] - 1);
    }
    if (const Overlap found = sum.reaches(target, target); found != Overlap::no) return found;
  }
  return Overlap::no;
}

bool identical(const Array& a, const Array& b) {
  if (a.data != b.data || a.dtype != b.dtype || a.element_size != b.element_size) return false;
  for (int k = 0; k < a.rank; ++k) {
    if (a.extents[k] > 1 && a.strides[k] != b.strides[k]) return false;
  }
  return true;
}

}  // namespace restride::detail
