#include "input/values.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <limits>

#include "errors.hpp"
#include "input/text.hpp"

namespace restride::bench {
namespace {

template <class Enum>
Enum parse_choice(std::string_view text, std::string_view what,
                  std::initializer_list<Enum> choices) {
  const std::string wanted = lower_case(trimmed(text));
  std::string names;
  for (const Enum choice : choices) {
    if (to_string(choice) == wanted) return choice;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", to_string(choice));
  }
  throw UsageError(fmt::format("{} is no {}; use one of {}", quoted_text(text), what, names));
}

}  // namespace

std::int64_t parse_count(std::string_view text) {
  const std::string number = lower_case(trimmed(text));
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), value);
  const std::string rest = trimmed(end);
  const int shift = rest == "ki" ? 10 : rest == "mi" ? 20 : rest == "gi" ? 30 : 0;
  if (error == std::errc::result_out_of_range ||
      value > (std::numeric_limits<std::int64_t>::max() >> shift)) {
    throw UsageError(fmt::format("{} overflows 64 bits", quoted_text(text)));
  }
  // A spreadsheet may show a whole number with one or two decimals. Three could be thousands.
  const bool whole =
      rest.empty() || shift != 0 || rest == ".0" || rest == ".00" || rest == ",0" || rest == ",00";
  if (error == std::errc{} && value >= 0 && whole) return value << shift;
  const bool formatted = error == std::errc{} && value >= 0 &&
                         rest.find_first_not_of("0123456789.,' e+") == std::string::npos;
  throw UsageError(fmt::format("{} is not a whole number of 0 or more{}", quoted_text(text),
                               formatted ? "; write all its digits, with no separator or exponent "
                                           "(in a spreadsheet, format the cell as text)"
                                         : ""));
}

int parse_positive_int(std::string_view text) {
  const std::int64_t value = parse_count(text);
  if (value < 1 || value > std::numeric_limits<int>::max()) {
    throw UsageError(fmt::format("{} is not between 1 and 2^31 - 1", quoted_text(text)));
  }
  return static_cast<int>(value);
}

double parse_real(std::string_view text) {
  const std::string number = trimmed(text);
  double value = 0;
  const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), value);
  if (error != std::errc{} || *end != '\0' || !std::isfinite(value)) {
    throw UsageError(fmt::format("{} is not a number", quoted_text(text)));
  }
  return value;
}

Extents parse_shape(std::string_view text) {
  const auto pieces = split(replaced(std::string(text), "\u00D7", "x"), "xX*");
  if (pieces.size() > max_rank) {
    throw UsageError(fmt::format("{} has rank {}, and the limit is {}", quoted_text(text),
                                 pieces.size(), max_rank));
  }
  Extents shape;
  for (const std::string& piece : pieces) {
    if (piece.empty() || shape.emplace_back(parse_count(piece)) == 0) {
      throw UsageError(fmt::format("{} needs extents of 1 or more with an x between them, as 64x32",
                                   quoted_text(text)));
    }
  }
  return shape;
}

Extents parse_indices(std::string_view text) {
  Extents indices;
  for (const std::string& piece : split(trimmed(text), " ,")) {
    if (!piece.empty()) indices.push_back(parse_count(piece));
  }
  return indices;
}

Tile parse_tile(std::string_view text) {
  const auto sides = split(text, "xX");
  if (sides.size() > 2) {
    throw UsageError(fmt::format("{} is no tile; write it as 64x32 or 64", quoted_text(text)));
  }
  return {parse_positive_int(sides.front()), parse_positive_int(sides.back())};
}

Dtype parse_dtype(std::string_view text) {
  return parse_choice(text, "dtype",
                      {Dtype::u8, Dtype::f16, Dtype::bf16, Dtype::i32, Dtype::f32, Dtype::i64,
                       Dtype::f64, Dtype::c64, Dtype::c128});
}

Memory parse_memory(std::string_view text) {
  return parse_choice(text, "kind of memory", {Memory::device, Memory::host, Memory::pinned});
}

Kernel parse_kernel(std::string_view text) {
  return parse_choice(text, "kernel family",
                      {Kernel::automatic, Kernel::contiguous, Kernel::rows, Kernel::tiled,
                       Kernel::indexed, Kernel::blocked});
}

Access parse_access(std::string_view text) {
  return parse_choice(text, "access mode", {Access::automatic, Access::packed, Access::gather});
}

}  // namespace restride::bench
