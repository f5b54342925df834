#include "kokkos/oracle.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <stdexcept>
#include <vector>

#include "kokkos/dispatch.hpp"
#include "kokkos/element_rule.hpp"
#include "kokkos/for_each.hpp"

namespace restride::bench {
namespace {

using Kind = Format::Kind;

constexpr Format widest_integer{Kind::signed_integer, 8};
constexpr Format widest_float{Kind::ieee_float, 8};

Format format_of(Dtype dtype) {
  if (dtype == Dtype::boolean) return {Kind::boolean, 1};
  if (dtype == Dtype::u8) return {Kind::unsigned_integer, 1};
  if (dtype == Dtype::u16) return {Kind::unsigned_integer, 2};
  if (dtype == Dtype::u32) return {Kind::unsigned_integer, 4};
  if (dtype == Dtype::u64) return {Kind::unsigned_integer, 8};
  if (dtype == Dtype::i8) return {Kind::signed_integer, 1};
  if (dtype == Dtype::i16) return {Kind::signed_integer, 2};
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

/// The size of the float that NumPy takes to hold the format.
int float_bytes(const Format& format) {
  return format.is_integer() ? std::min(2 * format.bytes, 8) : format.bytes;
}

/// NumPy's type for a sum.
Format promoted(Format a, Format b) {
  if (a.kind > b.kind) std::swap(a, b);
  if (a.kind == Kind::boolean) return b;
  if (a.kind == b.kind) return {a.kind, std::max(a.bytes, b.bytes), std::max(a.parts, b.parts)};
  if (b.is_integer()) {
    return a.bytes == 8 ? widest_float
                        : Format{Kind::signed_integer, std::max(2 * a.bytes, b.bytes)};
  }
  if (a.is_integer() && float_bytes(a) <= b.bytes) return b;
  return {Kind::ieee_float, std::max({float_bytes(a), b.bytes, 4}), std::max(a.parts, b.parts)};
}

Format work_format(const Format& to, const Array& first, const Array& second) {
  const Format a = format_of(first.dtype);
  const Format b = format_of(second.dtype);
  const bool integers = to.is_integer() && a.is_integer() && b.is_integer();
  if (first.factor == 1.0 && second.factor == 1.0) {
    const Format both = promoted(a, b);
    return integers && !both.is_integer() ? widest_integer : both;
  }
  const auto is_whole = [](const Array& input) {
    return input.factor == std::floor(input.factor.real());
  };
  if (integers && is_whole(first) && is_whole(second)) return widest_integer;
  const bool turned = first.factor.imag() != 0 || second.factor.imag() != 0;
  return {Kind::ieee_float, std::max({float_bytes(to), float_bytes(a), float_bytes(b), 4}),
          std::max({a.parts, b.parts, turned ? 2 : 1})};
}

ElementRule rule_for(const Operands& operands) {
  const Format to = format_of(operands.dst.dtype);
  if (operands.value) {
    return {
        .to = to, .work = widest_float, .constant = {same_bits<std::uint64_t>(*operands.value)}};
  }
  const Array& last = operands.addend ? *operands.addend : operands.src;
  const Format work = work_format(to, operands.src, last);
  if (work.parts > to.parts) throw std::logic_error("a complex number has no real value");
  const auto term = [&](const Array& input) {
    const Format format = format_of(input.dtype);
    const auto part = [&](double value) {
      return converted(work, widest_float, same_bits<std::uint64_t>(value));
    };
    return Term{format,
                input.conjugate && format.parts == 2,
                input.factor != 1.0,
                input.factor.imag() != 0,
                {part(input.factor.real()), part(input.factor.imag())}};
  };
  return {to, work, operands.addend ? 2 : 1, term(operands.src), term(last)};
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
