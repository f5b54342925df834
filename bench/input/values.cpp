#include "input/values.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <limits>

#include "errors.hpp"
#include "input/text.hpp"

namespace restride::bench {
namespace {

template <class Choices>
auto parse_choice(std::string_view text, std::string_view what, const Choices& choices) {
  const std::string wanted = lower_case(trimmed(text));
  std::string names;
  for (const auto choice : choices) {
    if (to_string(choice) == wanted) return choice;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", to_string(choice));
  }
  throw UsageError(fmt::format("{} is no {}; use one of {}", quoted_text(text), what, names));
}

/// With the minus sign of typesetting as a plain one.
std::string signed_text(std::string_view text) { return replaced(trimmed(text), "\u2212", "-"); }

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

std::complex<double> parse_factor(std::string_view text) {
  // The library scales integers exactly up to here, and no product of the test data overflows.
  constexpr double limit = 0x1p53;
  const std::string number = lower_case(signed_text(text));
  const char* at = number.data();
  const char* const end = at + number.size();
  const auto take = [&](double& value) {
    if (at[0] == '+' && at[1] != '-') ++at;
    const auto result = std::from_chars(at, end, value);
    at = result.ptr;
    return result.ec == std::errc{};
  };
  const auto at_unit = [&] { return (*at == 'i' || *at == 'j') && at + 1 == end; };
  double real = 0;
  double imaginary = 0;
  bool valid = take(real);
  if (valid && at_unit()) {
    std::swap(real, imaginary);
  } else if (valid && at != end) {
    valid = (*at == '+' || *at == '-') && take(imaginary) && at_unit();
  }
  if (!valid || !(std::hypot(real, imaginary) < limit)) {
    throw UsageError(
        fmt::format("{} is not a number below 2^53 such as -0.5 or 1+2i (in a spreadsheet, format "
                    "the cell as text)",
                    quoted_text(text)));
  }
  return {real, imaginary};
}

bool parse_truth(std::string_view text) {
  const std::string word = lower_case(trimmed(text));
  if (word == "true" || word == "yes" || word == "1") return true;
  if (word == "false" || word == "no" || word == "0") return false;
  throw UsageError(
      fmt::format("{} is neither true nor false; 1 and 0 will do too", quoted_text(text)));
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

Extents parse_strides(std::string_view text) {
  Extents strides;
  for (const std::string& piece : split(signed_text(text), " ,")) {
    if (piece.empty()) continue;
    const bool negative = piece.starts_with('-');
    const std::string digits = piece.substr(negative ? 1 : 0);
    // Such a piece is the end of a number with a separator for thousands, or with decimals.
    if (digits.size() > 1 && digits[0] == '0' && digits[1] != '.') {
      throw UsageError(fmt::format(
          "{} has a leading zero; write each stride with no separator in it", quoted_text(text)));
    }
    const std::int64_t size = about(quoted_text(text), [&] { return parse_count(digits); });
    strides.push_back(negative ? -size : size);
  }
  return strides;
}

Tile parse_tile(std::string_view text) {
  const auto sides = split(text, "xX");
  if (sides.size() > 2) {
    throw UsageError(fmt::format("{} is no tile; write it as 64x32 or 64", quoted_text(text)));
  }
  return {parse_positive_int(sides.front()), parse_positive_int(sides.back())};
}

Dtype parse_dtype(std::string_view text) { return parse_choice(text, "dtype", all_dtypes); }

Memory parse_memory(std::string_view text) {
  return parse_choice(text, "kind of memory",
                      std::array{Memory::device, Memory::host, Memory::pinned});
}

Kernel parse_kernel(std::string_view text) {
  return parse_choice(text, "kernel family",
                      std::array{Kernel::automatic, Kernel::contiguous, Kernel::rows, Kernel::tiled,
                                 Kernel::indexed, Kernel::blocked});
}

Access parse_access(std::string_view text) {
  return parse_choice(text, "access mode",
                      std::array{Access::automatic, Access::packed, Access::gather});
}

}  // namespace restride::bench
