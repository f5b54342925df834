#include "kokkos/oracle.hpp"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <vector>

#include "kokkos/dispatch.hpp"
#include "kokkos/for_each.hpp"
#include "kokkos/numbers.hpp"

namespace restride::bench {
namespace {

Format format_of(Dtype dtype) {
  using Kind = Format::Kind;
  if (dtype == Dtype::u8) return {Kind::unsigned_integer, 1};
  if (dtype == Dtype::i32) return {Kind::signed_integer, 4};
  if (dtype == Dtype::i64) return {Kind::signed_integer, 8};
  if (dtype == Dtype::bf16) return {Kind::brain_float, 2};
  if (dtype == Dtype::f16) return {Kind::ieee_float, 2};
  if (dtype == Dtype::f32) return {Kind::ieee_float, 4};
  if (dtype == Dtype::f64) return {Kind::ieee_float, 8};
  if (dtype == Dtype::c64) return {Kind::ieee_float, 4, 2};
  if (dtype == Dtype::c128) return {Kind::ieee_float, 8, 2};
  throw std::logic_error("the oracle doesn't know this type");
}

/// What happens to one element.
struct ElementRule {
  Format to;
  Format from;
  bool add = false;
  bool keeps_bits = false;

  KOKKOS_FUNCTION void operator()(std::byte* dst, const std::byte* src,
                                  const std::byte* addend) const {
    for (std::int64_t part = 0; part < to.parts; ++part) {
      const std::uint64_t a = load_bits(from.bytes, src + part * from.bytes);
      const std::uint64_t b = add ? load_bits(from.bytes, addend + part * from.bytes) : 0;
      store_bits(to.bytes, dst + part * to.bytes, keeps_bits ? a : result(a, b));
    }
  }

  [[nodiscard]] KOKKOS_FUNCTION std::uint64_t result(std::uint64_t a, std::uint64_t b) const {
    if (to.is_integer()) return a + b;
    // double is wide enough that rounding a narrower sum twice does no harm.
    return nearest_float(to, add ? value_of(from, a) + value_of(from, b) : value_of(from, a));
  }
};

ElementRule rule_for(const Operands& operands) {
  const Format to = format_of(operands.dst.dtype);
  const Format from = format_of(operands.src.dtype);
  const bool converts = operands.dst.dtype != operands.src.dtype;
  if (converts && (to.is_integer() || from.is_integer() || to.parts != from.parts)) {
    throw std::logic_error("the oracle doesn't know this conversion");
  }
  const bool add = operands.addend.has_value();
  return {to, from, add, !add && !converts};
}

/// An extent, and each operand's stride in bytes.
struct Loop {
  std::int64_t extent = 1;
  std::int64_t dst = 0;
  std::int64_t src = 0;
  std::int64_t addend = 0;
};

/// An iteration does up to `run` steps of the first loop.
struct OracleKernel {
  ElementRule rule;
  std::byte* dst;
  const std::byte* src;
  const std::byte* addend;
  std::int64_t run;
  int rank = 0;
  Loop loops[max_rank] = {};  // NOLINT(*-avoid-c-arrays): std::array is not for device code.

  [[nodiscard]] KOKKOS_FUNCTION std::int64_t runs() const {
    return (loops[0].extent + run - 1) / run;
  }

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    const Loop inner = loops[0];
    const std::int64_t first = index % runs() * run;
    index /= runs();
    std::byte* c = dst;
    const std::byte* a = src;
    const std::byte* b = addend;
    for (int k = 1; k < rank; index /= loops[k++].extent) {
      const std::int64_t i = index % loops[k].extent;
      c += i * loops[k].dst;
      a += i * loops[k].src;
      b += i * loops[k].addend;
    }
    for (std::int64_t i = first; i < first + run && i < inner.extent; ++i) {
      rule(c + i * inner.dst, a + i * inner.src, b + i * inner.addend);
    }
  }
};

OracleKernel kernel_for(Place place, const Operands& operands) {
  const Array& dst = operands.dst;
  const Array& src = operands.src;
  const Array& addend = operands.addend ? *operands.addend : src;
  // A CPU would spend most of its time dividing if it located each element.
  OracleKernel kernel{rule_for(operands), static_cast<std::byte*>(dst.data),
                      static_cast<const std::byte*>(src.data),
                      static_cast<const std::byte*>(addend.data), place == Place::host ? 4096 : 1};
  std::vector<Loop> loops;
  for (int axis = 0; axis < dst.rank; ++axis) {
    const auto step = [&](const Array& array) {
      return array.strides[axis] * static_cast<std::int64_t>(array.element_size);
    };
    if (dst.extents[axis] > 1)
      loops.push_back({dst.extents[axis], step(dst), step(src), step(addend)});
  }
  std::sort(loops.begin(), loops.end(),
            [](const Loop& a, const Loop& b) { return std::abs(a.dst) < std::abs(b.dst); });
  for (const Loop& loop : loops) kernel.loops[kernel.rank++] = loop;
  return kernel;
}

}  // namespace

void kokkos_oracle(Place place, const Operands& operands) {
  const OracleKernel kernel = kernel_for(place, operands);
  const std::int64_t count = element_count(operands.dst) / kernel.loops[0].extent * kernel.runs();
  with_space(place, [&](const auto& exec) {
    for_each_index("restride-bench::oracle", exec, count, kernel);
    exec.fence();
  });
}

double load_number(Dtype dtype, const std::byte* from) {
  const Format format = format_of(dtype);
  return value_of(format, load_bits(format.bytes, from));
}

}  // namespace restride::bench
