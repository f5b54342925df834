#include "core/listed.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <restride/detail/adapt.hpp>

#include "core/overlap.hpp"
#include "core/pieces.hpp"
#include "core/strides.hpp"
#include "core/text.hpp"
#include "core/validate.hpp"

namespace restride::detail {
namespace {

/// A copy in narrower words, which the strides between records allow too.
Problem narrowed(Problem record, int word) {
  record.axes[record.rank++] = {record.dst_word / word, {word, word}};
  record.dst_word = record.src_word = record.addend_word = word;
  record.rank = sort_and_merge(std::span(record.axes).first(record.rank));
  return record;
}

std::string shown(const Lookup& list, std::int64_t position) {
  const std::int64_t index = list.any_index(position);
  return list.dtype == Dtype::u64 ? text(static_cast<std::uint64_t>(index)) : text(index);
}

}  // namespace

IndexList list_for(const Array& whole, std::int64_t axis, const Array& indices) {
  using enum Dtype;
  check_array(indices, "the list");
  const Dtype type = indices.dtype;
  if (type != i32 && type != u32 && type != i64 && type != u64)
    fail_on_types("a list has integers of 32 or 64 bits, not ", to_string(type));
  if (indices.rank != 1) fail("a list has rank 1, not extents ", extents_of(indices));
  if (is_scaled(indices)) fail("a list can't be scaled");
  const IndexList list{axis_of(whole, axis),
                       static_cast<const std::byte*>(indices.data),
                       type,
                       indices.memory,
                       indices.extents[0],
                       byte_stride(indices, 0)};
  if (list.count > 0 && list.data == nullptr) fail("the list is a null pointer");
  if ((reinterpret_cast<std::uintptr_t>(list.data) | list.stride) % size_of(type) != 0)
    fail("the list's indices are not aligned to their size");
  return list;
}

Array indices_of(const IndexList& list) {
  return {const_cast<std::byte*>(list.data),
          list.dtype,
          size_of(list.dtype),
          list.memory,
          true,
          1,
          {list.count},
          {list.stride},
          1};
}

Unfolded unfold(const Array& whole, const IndexList& list) {
  Unfolded parts{whole, indices_of(list)};
  parts.rest.extents[list.axis] = list.count;
  parts.rest.strides[list.axis] = 0;
  parts.indices.rank = whole.rank;
  parts.indices.extents = parts.rest.extents;
  std::swap(parts.indices.strides[0], parts.indices.strides[list.axis]);
  return parts;
}

void fold(Array& whole, IndexList& list, const Unfolded& parts) {
  const auto& [rest, indices] = parts;
  // Where the list has one index or none, any axis along which nothing else moves can carry it.
  int axis = -1;
  int varying = 0;
  for (int k = 0; k < rest.rank; ++k) {
    const bool varies = byte_stride(indices, k) != 0;
    const bool better = byte_stride(rest, k) == 0 && (axis < 0 || rest.extents[k] <= 1);
    if (varies || (varying == 0 && better)) axis = k;
    varying += varies ? 1 : 0;
  }
  if (axis < 0 || varying > 1)
    fail("extents ", extents_of(rest), " have no one axis for the list of a taken operand");
  const std::int64_t extent = whole.extents[list.axis];
  const std::int64_t stride = whole.strides[list.axis];
  whole = rest;
  whole.extents[axis] = extent;
  whole.strides[axis] = stride;
  list.axis = axis;
  list.data = static_cast<const std::byte*>(indices.data);
  list.count = rest.extents[axis];
  list.stride = byte_stride(indices, axis);
}

Lookup::Lookup(const Array& whole, const IndexList& list)
    : data(list.data),
      stride(list.stride),
      first(list.first),
      extent(whole.extents[list.axis]),
      dtype(list.dtype) {
  if (list.from_end && (dtype == Dtype::i32 || dtype == Dtype::i64))
    wrap = whole.extents[list.axis];
}

Call as_listed(Call call, const Lists& lists) {
  for (int k = 0; k < call.count; ++k) {
    if (!lists[k]) continue;
    check_array(call.arrays[k], name_of(call, k));
    call.arrays[k].extents[lists[k].axis] = lists[k].count;
    call.arrays[k].strides[lists[k].axis] = 0;
  }
  return call;
}

void check_listed_addresses(const Call& call, const Lists& lists, const Operation& operation) {
  const char* dst = name_of(call, dst_operand);
  const IndexList& own = lists[dst_operand];
  if (own.count > 1 && own.stride == 0) fail("the list of ", dst, " repeats one index");
  const auto used = std::span(operation.operand).first(operation.inputs + 1);
  for (const int k : used) {
    if (is_empty(call.arrays[k]))
      throw BadIndex(text(error_prefix, name_of(call, k), " is empty, so no index is in range"));
  }
  check_addresses(call, operation);
  for (const int k : used) {
    const Array& array = call.arrays[k];
    if (identical(call.dst(), array) &&
        (lists[k] != own || (own && array.extents[own.axis] != call.dst().extents[own.axis]))) {
      fail(dst, " and ", name_of(call, k), " overlap, since a taken operand counts as its whole ",
           "array; fill_holes moves places within one");
    }
    if (lists[k] && overlap(call.dst(), indices_of(lists[k])) != Overlap::no)
      fail(dst, " and the list of ", name_of(call, k), " overlap");
  }
}

Records records_of(const Call& call, const Lists& lists, const Operation& operation) {
  Records records;
  std::array<int, max_operands> listed{};
  for (int k = 0; k <= operation.inputs; ++k) {
    const IndexList& list = lists[operation.operand[k]];
    if (!list) continue;
    const auto known = listed.begin() + records.rank;
    records.lists[k] = Lookup(array_of(call, operation, k), list);
    records.axis_of[k] =
        static_cast<int>(std::find(listed.begin(), known, list.axis) - listed.begin());
    if (records.axis_of[k] < records.rank) continue;
    listed[records.rank] = list.axis;
    auto& axis = records.axes[records.rank++];
    axis.extent = list.count;
    records.count *= list.count;
    for (int other = 0; other <= operation.inputs; ++other)
      axis.stride[other] = byte_stride(array_of(call, operation, other), list.axis);
  }
  return records;
}

void for_each_part_of_record(Call& outline, const Lists& lists, const Records& records,
                             const Operation& operation, std::int64_t limit,
                             const std::function<void(const Problem&)>& visit) {
  for (const IndexList& list : lists) {
    for (int k = 0; list && k < outline.count; ++k) outline.arrays[k].extents[list.axis] = 1;
  }
  std::int64_t bits = pack_bytes;
  for (const auto& axis : records.axes) bits |= axis.stride[dst_operand] | axis.stride[src_operand];
  const int widest = static_cast<int>(bits & -bits);
  for_each_piece(make_problem(outline, operation), limit / pack_bytes, [&](const Problem& piece) {
    piece.moves_bits() && piece.dst_word > widest ? visit(narrowed(piece, widest)) : visit(piece);
  });
}

void refuse_index(const Lookup& list, std::int64_t position, const char* name) {
  throw BadIndex(text(error_prefix, "index ", shown(list, position), " in the list of ", name,
                      " is outside [", list.first - list.wrap, ", ",
                      list.first + static_cast<std::int64_t>(list.extent), ")"));
}

void check_unique(const Lookup& list, std::int64_t count, const char* name) {
  const auto refuse = [&](std::uint64_t place) {
    fail("the list of ", name, " has index ", list.first + static_cast<std::int64_t>(place),
         " twice");
  };
  if (list.extent / 64 <= static_cast<std::uint64_t>(count)) {
    std::vector<bool> seen(list.extent);
    for (std::int64_t k = 0; k < count; ++k) {
      const std::uint64_t place = list.place(list.any_index(k));
      if (seen[place]) refuse(place);
      seen[place] = true;
    }
    return;
  }
  std::vector<std::uint64_t> places(count);
  for (std::int64_t k = 0; k < count; ++k) places[k] = list.place(list.any_index(k));
  std::ranges::sort(places);
  if (const auto twice = std::ranges::adjacent_find(places); twice != places.end()) refuse(*twice);
}

}  // namespace restride::detail
