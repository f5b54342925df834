// A call with lists, simplified: a problem for one record, and the listed axes that repeat it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>

#include <restride/detail/lists.hpp>

#include "core/portable.hpp"
#include "core/problem.hpp"

namespace restride::detail {

/// A list, as kernels read it.
struct Lookup {
  Lookup() = default;
  Lookup(const Array& whole, const IndexList& list);

  const std::byte* data = nullptr;  ///< Null for an operand that has none.
  std::int64_t stride = 0;
  std::int64_t first = 0;
  std::int64_t wrap = 0;     ///< What a negative index gains.
  std::uint64_t extent = 0;  ///< Of the whole array.
  Dtype dtype = Dtype::i64;

  /// Calls `use` with a value of the indices' type.
  template <class Use>
  RESTRIDE_FUNCTION void with_index_type(const Use& use) const {
    if (dtype == Dtype::i32) return use(std::int32_t{});
    if (dtype == Dtype::u32) return use(std::uint32_t{});
    use(std::int64_t{});
  }

  template <class Index>
  [[nodiscard]] RESTRIDE_FUNCTION Index index(std::int64_t position) const {
    return *reinterpret_cast<const Index*>(data + position * stride);
  }

  [[nodiscard]] RESTRIDE_FUNCTION std::int64_t any_index(std::int64_t position) const {
    std::int64_t found = 0;
    with_index_type([&](auto type) { found = index<decltype(type)>(position); });
    return found;
  }

  /// In the whole array. It is `extent` or more for an index out of range.
  [[nodiscard]] RESTRIDE_FUNCTION std::uint64_t place(std::int64_t index) const {
    return static_cast<std::uint64_t>(index) +
           static_cast<std::uint64_t>(index < 0 ? wrap : -first);
  }
};

/// The listed axes. Most calls have one, and each operand has a list for one at most. Records are
/// numbered along the first axis fastest.
struct Records {
  int rank = 0;
  std::int64_t count = 1;
  struct {
    std::int64_t extent;
    std::int64_t stride[max_operands];  ///< In bytes, between neighbours in the whole array.
  } axes[max_operands] = {};
  Lookup lists[max_operands];
  int axis_of[max_operands] = {};

  /// The bytes to an operand's record. `place(list, position)` reads a list.
  template <class Place>
  [[nodiscard]] RESTRIDE_FUNCTION std::int64_t offset(int operand, std::int64_t record,
                                                      const Place& place) const {
    std::int64_t bytes = 0;
    RESTRIDE_NO_UNROLL
    for (int k = 0; k < rank; ++k) {
      std::int64_t position = record;
      if (k + 1 < rank) {
        record /= axes[k].extent;
        position -= record * axes[k].extent;
      }
      if (lists[operand].data != nullptr && axis_of[operand] == k)
        position = place(lists[operand], position);
      bytes += position * axes[k].stride[operand];
    }
    return bytes;
  }

  [[nodiscard]] bool scatters() const { return lists[dst_operand].data != nullptr; }

  /// Whether an operand's records lie closer to each other than a record's words do.
  [[nodiscard]] bool run_fastest(const Problem& record, int operand) const {
    const std::int64_t pace = std::abs(axes[0].stride[operand]);
    for (int k = 0; k < record.rank; ++k) {
      if (record.axes[k].extent > 1 && record.axes[k].pace(operand) < pace) return false;
    }
    return true;
  }
};

/// As an array of rank 1.
Array indices_of(const IndexList& list);

/// The call with the extents that its lists give it, and strides of 0 along them.
Call as_listed(Call call, const Lists& lists);

/// As `check_addresses`, where a taken operand counts as its whole array.
void check_listed_addresses(const Call& call, const Lists& lists, const Operation& operation);

Records records_of(const Call& call, const Lists& lists, const Operation& operation);

/// Calls `visit` with parts that cover one record, of at most `limit` words each. It takes
/// the result of `as_listed`, and cuts that down to the record.
void for_each_part_of_record(Call& outline, const Lists& lists, const Records& records,
                             const Operation& operation, std::int64_t limit,
                             const std::function<void(const Problem&)>& visit);

/// Throws the error for this position of an operand's list.
[[noreturn]] void refuse_index(const Lookup& list, std::int64_t position, const char* name);

/// Throws `Error` if two of a list's indices, which are in range, give one place.
void check_unique(const Lookup& list, std::int64_t count, const char* name);

}  // namespace restride::detail
