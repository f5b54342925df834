// Arithmetic on the bits of elements, written from the IEEE 754 definitions. It shares nothing with
// the library and needs no half type from the compiler.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <restride/array.hpp>

#include "support/random.hpp"

namespace restride::test {

/// The type of a complex number's parts; any other type is its own.
Dtype scalar_of(Dtype dtype);

std::uint64_t load_bits(const std::byte* from, std::size_t size);
void store_bits(std::byte* to, std::size_t size, std::uint64_t bits);

/// For the four real types. `decode` is exact, and `encode` rounds to nearest, ties to even.
double decode(Dtype dtype, std::uint64_t bits);
std::uint64_t encode(Dtype dtype, long double value);

/// False for every type that isn't real.
bool is_nan(Dtype dtype, std::uint64_t bits);

/// Zeros, subnormals, the ends of the normal range, infinities and NaNs with payloads.
std::vector<std::uint64_t> special_values(Dtype real);

/// Random bits. Most reals are given a magnitude near 1, so that both terms show in a sum and a
/// narrower type keeps them apart.
void fill_random(Random& random, Dtype dtype, std::span<std::byte> bytes);

}  // namespace restride::test
