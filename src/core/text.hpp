// Builds error messages and plan descriptions.
#pragma once

#include <cstdint>
#include <ostream>
#include <span>
#include <sstream>
#include <string>
#include <string_view>

#include <restride/array.hpp>
#include <restride/error.hpp>

namespace restride::detail {

/// Prints as "(2, 0, 1)".
struct List {
  std::span<const std::int64_t> values;
};

inline std::ostream& operator<<(std::ostream& out, const List& list) {
  out << '(';
  for (std::size_t i = 0; i < list.values.size(); ++i) out << (i > 0 ? ", " : "") << list.values[i];
  return out << ')';
}

inline List extents_of(const Array& array) { return {std::span(array.extents).first(array.rank)}; }
inline List strides_of(const Array& array) { return {std::span(array.strides).first(array.rank)}; }

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  (out << ... << parts);
  return out.str();
}

inline constexpr std::string_view error_prefix = "restride: ";

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Error(text(error_prefix, parts...));
}

template <class... Parts>
[[noreturn]] void fail_on_types(const Parts&... parts) {
  throw Error(text(error_prefix, parts...), Error::Kind::type);
}

/// Its message, to become part of another.
inline std::string_view reason_of(const std::exception& error) {
  const std::string_view message = error.what();
  return message.substr(message.starts_with(error_prefix) ? error_prefix.size() : 0);
}

}  // namespace restride::detail
