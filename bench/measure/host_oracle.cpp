#include "measure/host_oracle.hpp"

#include <algorithm>
#include <complex>
#include <cstring>

#include "kokkos/runtime.hpp"
#include "measure/floats.hpp"

namespace restride::bench {
namespace {

/// Calls `body(dst, src, addend)` with the addresses of each element.
template <class Body>
void for_each_element(const Operands& operands, const Body& body) {
  const Nest nest = nest_of(operands);
  const Array& addend = operands.addend ? *operands.addend : operands.src;
  const auto at = [](const Array& array, std::int64_t offset) {
    return static_cast<std::byte*>(array.data) + offset * array.element_size;
  };
  host_parallel(element_count(operands.dst), [&](std::int64_t next, std::int64_t end) {
    while (next < end) {
      std::int64_t to = 0;
      std::int64_t first = 0;
      std::int64_t second = 0;
      std::int64_t rest = next;
      for (int k = 0; k < nest.rank; rest /= nest.extent[k++]) {
        const std::int64_t i = rest % nest.extent[k];
        to += i * nest.dst[k];
        first += i * nest.src[k];
        second += i * nest.addend[k];
      }
      const std::int64_t run = std::min(nest.extent[0] - next % nest.extent[0], end - next);
      for (std::int64_t i = 0; i < run; ++i) {
        body(at(operands.dst, to + i * nest.dst[0]), at(operands.src, first + i * nest.src[0]),
             at(addend, second + i * nest.addend[0]));
      }
      next += run;
    }
  });
}

template <std::size_t Size = 16>
void copy_elements(const Operands& operands) {
  if constexpr (Size > 1) {
    if (operands.dst.element_size < Size) return copy_elements<Size / 2>(operands);
  }
  for_each_element(operands, [](std::byte* dst, const std::byte* src, const std::byte* /*unused*/) {
    std::memcpy(dst, src, Size);
  });
}

template <class T>
void add_elements(const Operands& operands) {
  for_each_element(operands, [](std::byte* c, const std::byte* a, const std::byte* b) {
    *reinterpret_cast<T*>(c) = *reinterpret_cast<const T*>(a) + *reinterpret_cast<const T*>(b);
  });
}

}  // namespace

void host_oracle(const Operands& operands) {
  const Dtype to = operands.dst.dtype;
  const Dtype from = operands.src.dtype;
  const bool add = operands.addend.has_value();
  if (!add && to == from) return copy_elements(operands);
  if (add && to == Dtype::f32) return add_elements<float>(operands);
  if (add && to == Dtype::f64) return add_elements<double>(operands);
  if (to == Dtype::i32) return add_elements<std::uint32_t>(operands);
  if (to == Dtype::i64) return add_elements<std::uint64_t>(operands);
  if (to == Dtype::c64) return add_elements<std::complex<float>>(operands);
  if (to == Dtype::c128) return add_elements<std::complex<double>>(operands);
  // A conversion, or a sum of 16-bit floats: double is wide enough that rounding twice does no
  // harm.
  for_each_element(operands, [&](std::byte* dst, const std::byte* a, const std::byte* b) {
    const double value = load_number(from, a);
    store_rounded(to, dst, add ? value + load_number(from, b) : value);
  });
}

}  // namespace restride::bench
