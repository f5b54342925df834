// Steps that use a CUDA instruction where there is one, and plain C++ elsewhere.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ops/words.hpp"

namespace restride::detail {

/// The 32 bits that start this far, less than 32, into a pair of registers.
RESTRIDE_FUNCTION std::uint32_t shift_down(std::uint32_t low, std::uint32_t high, int bits) {
  return static_cast<std::uint32_t>((std::uint64_t{high} << 32 | low) >> (bits & 31));
}

/// The low halves of two registers, or the high halves.
RESTRIDE_FUNCTION std::uint32_t pair_halves(std::uint32_t first, std::uint32_t second, bool high) {
#ifdef __CUDA_ARCH__
  return __byte_perm(first, second, high ? 0x7632 : 0x5410);
#else
  return high ? first >> 16 | (second & 0xffff0000U) : (first & 0xffffU) | second << 16;
#endif
}

/// Moves each value this many quarters of the array, from 0 to 3, toward its start. An index that
/// is known only at run time would take the array out of registers.
template <class T, int Count>
RESTRIDE_FUNCTION void rotate_quarters(T (&values)[Count], int quarters) {
  RESTRIDE_UNROLL
  for (int step = 1; step <= 2; ++step) {
    T before[Count];
    RESTRIDE_UNROLL
    for (int k = 0; k < Count; ++k) before[k] = values[k];
    RESTRIDE_UNROLL
    for (int k = 0; k < Count; ++k) {
      values[k] = (quarters & step) != 0 ? before[(k + step * Count / 4) % Count] : before[k];
    }
  }
}

/// An entry of a table in scratch, in one read. CUDA's compiler would read each field where it is
/// first used, and wait each time.
template <class Entry>
RESTRIDE_FUNCTION Entry load_entry(const std::byte* from) {
  static_assert(sizeof(Entry) == pack_bytes);
  Pack bits = load<Pack>(from);
#ifdef __CUDA_ARCH__
  asm volatile("" : "+r"(bits.at[0]), "+r"(bits.at[1]), "+r"(bits.at[2]), "+r"(bits.at[3]));
#endif
  Entry entry;
  memcpy(&entry, &bits, sizeof(entry));
  return entry;
}

/// Starts to bring a line into the GPU's L2.
RESTRIDE_FUNCTION void prefetch_line([[maybe_unused]] const std::byte* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

/// The same for one sector, where the GPU can. A warp's threads take turns at this.
RESTRIDE_FUNCTION void prefetch_sector(const std::byte* address) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile(
      "cp.async.bulk.prefetch.L2.global [%0], 16;" ::"l"(address - low_bits(address, pack_bytes)));
#else
  prefetch_line(address);
#endif
}

/// Copies a pack into team scratch. On CUDA it passes through no register and arrives later, so a
/// thread can have its whole share of a tile in flight. It goes by way of L1, and has L2 fetch
/// whole lines: on an H100 the plain form reads a sector twice where scratch is aligned otherwise.
RESTRIDE_FUNCTION void start_pack_copy(std::byte* scratch, const std::byte* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto to = static_cast<std::uint32_t>(__cvta_generic_to_shared(scratch));
  asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], 16;" ::"r"(to), "l"(from)
               : "memory");
#else
  store(scratch, load<Pack>(from));
#endif
}

RESTRIDE_FUNCTION void finish_pack_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

}  // namespace restride::detail
