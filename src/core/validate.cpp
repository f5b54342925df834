#include "core/validate.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iomanip>

#include "core/overlap.hpp"
#include "core/strides.hpp"
#include "core/text.hpp"

namespace restride::detail {
namespace {

/// Far above any memory, and low enough that sums of a few spans can't overflow.
constexpr std::int64_t max_bytes = std::int64_t{1} << 58;

void check_size(const Array& array, const char* name) {
  auto dense = static_cast<double>(array.element_size);
  double span = dense;
  for (int k = 0; k < array.rank; ++k) {
    const auto extent = static_cast<double>(array.extents[k]);
    dense *= extent;
    span += (extent - 1) * std::abs(static_cast<double>(array.strides[k])) *
            static_cast<double>(stride_unit(array));
  }
  if (std::max(dense, span) > max_bytes) {
    fail(name, " is too large, past 2^58 bytes: extents ", extents_of(array), ", strides ",
         strides_of(array));
  }
}

void check_extents(const Array& dst, const char* dst_name, const Array& src, const char* src_name) {
  if (dst.rank == src.rank &&
      std::equal(dst.extents.begin(), dst.extents.begin() + dst.rank, src.extents.begin())) {
    return;
  }
  fail("extents differ: ", dst_name, " has ", extents_of(dst), " and ", src_name, " has ",
       extents_of(src));
}

const char* verdict(Overlap found) {
  return found == Overlap::yes ? "" : " or can't be shown not to";
}

void check_disjoint(const Array& dst, const char* dst_name, const Array& src,
                    const char* src_name) {
  if (identical(dst, src)) return;
  const Overlap found = overlap(dst, src);
  if (found == Overlap::no) return;
  fail(dst_name, " and ", src_name, " overlap", verdict(found), ": extents ", extents_of(dst), ", ",
       dst_name, " at ", dst.data, " with strides ", strides_of(dst), ", ", src_name, " at ",
       src.data, " with strides ", strides_of(src));
}

}  // namespace

Error labelled(const Error& error, const Labels& labels, int count) {
  std::string message = error.what();
  for (int k = 0; k < count; ++k) {
    if (!labels[k].empty())
      message += text("; ", name_among(count, k), " is ", std::quoted(labels[k]));
  }
  return Error(message, error.kind());
}

bool is_like(const Array& given, const Array& planned) {
  if (given.dtype != planned.dtype || given.element_size != planned.element_size ||
      given.rank != planned.rank)
    return false;
  for (int k = 0; k < given.rank; ++k) {
    if (given.extents[k] != planned.extents[k]) return false;
    const bool same = given.stride_unit == planned.stride_unit
                          ? given.extents[k] == 1 || given.strides[k] == planned.strides[k]
                          : byte_stride(given, k) == byte_stride(planned, k);
    if (!same && !is_empty(planned)) return false;
  }
  return true;
}

void refuse_unlike(const Array& given, const Array& planned, std::string_view name) {
  fail("the plan was made for ", name, " of type ", to_string(planned.dtype), ", extents ",
       extents_of(planned), " and strides ", strides_of(planned), ", but it has type ",
       to_string(given.dtype), ", extents ", extents_of(given), " and strides ", strides_of(given));
}

void check_array(const Array& array, const char* name) {
  if (array.rank < 0 || array.rank > max_rank) {
    fail(name, " has rank ", array.rank, "; the limit is ", max_rank);
  }
  if (array.element_size == 0 || array.element_size > max_bytes ||
      (array.dtype != Dtype::opaque && array.element_size != size_of(array.dtype))) {
    fail(name, " has type ", to_string(array.dtype), " and element_size ", array.element_size);
  }
  if (array.stride_unit > max_bytes) fail(name, " has stride_unit ", array.stride_unit);
  for (int k = 0; k < array.rank; ++k) {
    if (array.extents[k] < 0) fail(name, " has a negative extent: ", extents_of(array));
  }
  if (!is_empty(array)) check_size(array, name);
}

void check_shapes(const Call& call) {
  const char* dst = name_of(call, dst_operand);
  for (int k = 0; k < call.count; ++k) {
    check_array(call.arrays[k], name_of(call, k));
    check_extents(call.dst(), dst, call.arrays[k], name_of(call, k));
  }
  if (call.dst().read_only) fail(dst, " is read-only");
  if (is_scaled(call.dst())) fail(dst, " is scaled or conjugated, which only an input can be");
}

bool moves_nothing(const Call& call, const Operation& operation) {
  return is_empty(call.dst()) || (operation.form == Form::bits &&
                                  identical(call.dst(), array_of(call, operation, src_operand)));
}

void check_addresses(const Call& call, const Operation& operation) {
  const char* dst = name_of(call, dst_operand);
  const auto used = std::span(operation.operand).first(operation.inputs + 1);
  for (const int k : used) {
    if (call.arrays[k].data != nullptr) continue;
    fail(name_of(call, k), " is a null pointer with extents ", extents_of(call.dst()));
  }
  if (const Overlap found = self_overlap(call.dst()); found != Overlap::no) {
    fail(dst, " overlaps itself", verdict(found), ": extents ", extents_of(call.dst()),
         ", strides ", strides_of(call.dst()));
  }
  for (const int k : used.subspan(1))
    check_disjoint(call.dst(), dst, call.arrays[k], name_of(call, k));
}

void check_options(const Options& options) {
  if (options.teams < 0) fail("teams is ", options.teams, "; it can't be negative");
  if (options.team_size < 0 || options.team_size > max_team_size) {
    fail("team_size is ", options.team_size, "; it must be from 1 to ", max_team_size);
  }
  const Tile tile = options.tile;
  if (tile.src < 0 || tile.dst < 0) fail("tile ", tile.src, "x", tile.dst, " has a negative side");

  const Kernel kernel = options.kernel;
  const bool gather = options.access == Access::gather;
  if (kernel != Kernel::automatic && options.access != Access::automatic &&
      gather != (kernel == Kernel::indexed)) {
    fail("the ", to_string(kernel), " kernel has no ", to_string(options.access), " access");
  }
  const bool has_tiles = kernel == Kernel::tiled || kernel == Kernel::blocked ||
                         (kernel == Kernel::automatic && !gather);
  if ((tile.src > 0 || tile.dst > 0) && !has_tiles) {
    fail("tile ", tile.src, "x", tile.dst, " was given, but the ",
         to_string(gather ? Kernel::indexed : kernel), " kernel has no tiles");
  }
}

}  // namespace restride::detail
