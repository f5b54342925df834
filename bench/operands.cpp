#include "operands.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <vector>

namespace restride::bench {
namespace {

using restride_native::Type;

std::optional<Type> find_native_type(Dtype dtype) {
  if (dtype == Dtype::f16) return Type::f16;
  if (dtype == Dtype::bf16) return Type::bf16;
  if (dtype == Dtype::i32) return Type::i32;
  if (dtype == Dtype::f32) return Type::f32;
  if (dtype == Dtype::i64) return Type::i64;
  if (dtype == Dtype::f64) return Type::f64;
  if (dtype == Dtype::c64) return Type::c64;
  if (dtype == Dtype::c128) return Type::c128;
  return {};
}

}  // namespace

Nest nest_of(const Operands& operands) {
  const Array& dst = operands.dst;
  const Array& src = operands.src;
  const Array& addend = operands.addend ? *operands.addend : src;
  if (dst.rank > restride_native::max_rank) throw std::logic_error("too many axes for a nest");
  std::vector<int> axes(dst.rank);
  std::iota(axes.begin(), axes.end(), 0);
  std::erase_if(axes, [&](int axis) { return dst.extents[axis] == 1; });
  std::sort(axes.begin(), axes.end(),
            [&](int a, int b) { return dst.strides[a] < dst.strides[b]; });
  if (axes.empty()) return Nest{1, {1}, {1}, {1}, {1}};

  Nest nest;
  for (const int axis : axes) {
    const int last = nest.rank - 1;
    if (last >= 0 && dst.strides[axis] == nest.dst[last] * nest.extent[last] &&
        src.strides[axis] == nest.src[last] * nest.extent[last] &&
        addend.strides[axis] == nest.addend[last] * nest.extent[last]) {
      nest.extent[last] *= dst.extents[axis];
      continue;
    }
    nest.extent[nest.rank] = dst.extents[axis];
    nest.dst[nest.rank] = dst.strides[axis];
    nest.src[nest.rank] = src.strides[axis];
    nest.addend[nest.rank] = addend.strides[axis];
    ++nest.rank;
  }
  return nest;
}

bool is_flat(const Operands& operands) {
  if (operands.dst.rank > restride_native::max_rank) return false;
  const Nest nest = nest_of(operands);
  return nest.rank == 1 && nest.dst[0] == 1 && nest.src[0] == 1 && nest.addend[0] == 1;
}

std::int64_t element_count(const Array& array) {
  return std::accumulate(array.extents.begin(), array.extents.begin() + array.rank, std::int64_t{1},
                         std::multiplies<>());
}

bool is_scaled_or_conjugated(const Array& array) {
  return array.factor != 1.0 || (array.conjugate && detail::is_complex(array.dtype));
}

bool native_serves(const Operands& operands) {
  const Array& last = operands.addend ? *operands.addend : operands.src;
  if (operands.dst.rank > restride_native::max_rank || operands.value ||
      last.dtype != operands.src.dtype || is_scaled_or_conjugated(operands.src) ||
      is_scaled_or_conjugated(last)) {
    return false;
  }
  const auto to = find_native_type(operands.dst.dtype);
  if (operands.dst.dtype == operands.src.dtype) return !operands.addend || to.has_value();
  const auto is_real = [](std::optional<Type> type) {
    return type == Type::f16 || type == Type::bf16 || type == Type::f32 || type == Type::f64;
  };
  return !operands.addend && is_real(to) && is_real(find_native_type(operands.src.dtype));
}

bool has_native_type(Dtype dtype) { return find_native_type(dtype).has_value(); }

Type native_type(Dtype dtype) {
  if (const auto type = find_native_type(dtype)) return *type;
  throw std::logic_error("the native kernels have no arithmetic on this type");
}

}  // namespace restride::bench
