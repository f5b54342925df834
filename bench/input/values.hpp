// The values that flags, case files and sweep axes hold. Letter case and outer spaces don't matter.
// Each parser throws `UsageError` with the value and what it should be.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <string_view>

#include <restride/options.hpp>

#include "input/case.hpp"

namespace restride::bench {

inline constexpr std::array all_dtypes{Dtype::boolean, Dtype::i8,  Dtype::u8,   Dtype::i16,
                                       Dtype::u16,     Dtype::i32, Dtype::u32,  Dtype::i64,
                                       Dtype::u64,     Dtype::f16, Dtype::bf16, Dtype::f32,
                                       Dtype::f64,     Dtype::c64, Dtype::c128};

/// Zero or more, with an optional suffix Ki, Mi or Gi.
std::int64_t parse_count(std::string_view text);
/// As `parse_count`, from 1 to the largest `int`.
int parse_positive_int(std::string_view text);
double parse_real(std::string_view text);
/// Such as "-0.5", "2i" or "1-2i", and below 2^53 in size.
std::complex<double> parse_factor(std::string_view text);
/// "true" or "false", "yes" or "no", "1" or "0".
bool parse_truth(std::string_view text);

/// Such as "64x32".
Extents parse_shape(std::string_view text);
/// Such as "0 2 1".
Extents parse_indices(std::string_view text);
/// Such as "-64 0 1".
Extents parse_strides(std::string_view text);
/// Such as "64x32", or "64" for a square.
Tile parse_tile(std::string_view text);

Dtype parse_dtype(std::string_view text);
Memory parse_memory(std::string_view text);
Kernel parse_kernel(std::string_view text);
Access parse_access(std::string_view text);

}  // namespace restride::bench
