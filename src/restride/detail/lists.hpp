// Lists of indices, as run-time descriptions. A call keeps them beside its whole arrays, so that
// an `Array` never has one to lose, and a call without any pays nothing.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <restride/detail/call.hpp>

namespace restride::detail {

/// Place `i` along an axis of an operand is place `list[i] - first` of its whole array.
struct IndexList {
  int axis = -1;  ///< Negative where an operand has no list.
  const std::byte* data = nullptr;
  Dtype dtype = Dtype::i64;
  Memory memory = Memory::host;
  std::int64_t count = 0;
  std::int64_t stride = 0;  ///< In bytes.
  std::int64_t first = 0;
  bool from_end = false;  ///< A negative index counts from the end, as in NumPy.

  explicit operator bool() const { return axis >= 0; }
  bool operator==(const IndexList&) const = default;
};

/// One for each of a call's operands.
using Lists = std::array<IndexList, max_operands>;

/// An index out of range.
class BadIndex : public Error {
 public:
  using Error::Error;
};

/// Throws `Error` unless the indices can be a list for this axis, which may count from the last.
IndexList list_for(const Array& whole, std::int64_t axis, const Array& indices);

/// A taken operand as two arrays of its extents, to which any adaptor applies alike.
struct Unfolded {
  Array rest;     ///< It stands still along the listed axis,
  Array indices;  ///< and this along all others.
};

Unfolded unfold(const Array& whole, const IndexList& list);

/// Makes them what `parts` has become. Throws `Error` if no one axis is left for the list.
void fold(Array& whole, IndexList& list, const Unfolded& parts);

/// The call has the whole arrays. If it `verifies`, it waits to read its lists, and throws for an
/// index out of range on a GPU too, and for one that the output's list has twice.
void submit(const Executor& exec, const Call& call, const Lists& lists, const Options& options,
            bool verifies = false);

void submit_blocking(const Call& call, const Lists& lists, const Options& options);

}  // namespace restride::detail
