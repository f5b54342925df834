#include "input/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "errors.hpp"

namespace restride::bench {

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, done)) {
    result.append(text, done, at - done).append(to);
    done = at + from.size();
  }
  return result + text.erase(0, done);
}

std::string trimmed(std::string_view text) {
  const std::string plain = replaced(std::string(text), "\u00A0", " ");
  const auto first = plain.find_first_not_of(" \t\r\n");
  if (first == std::string::npos) return {};
  return plain.substr(first, plain.find_last_not_of(" \t\r\n") - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> pieces;
  while (true) {
    const std::size_t end = text.find_first_of(separators);
    pieces.push_back(trimmed(text.substr(0, end)));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::string printable(std::string_view text) {
  std::string shown(text);
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char c) { return std::iscntrl(c) != 0; }, '?');
  return shown;
}

std::string one_line(std::string_view text, std::size_t longest) {
  const std::string_view line = text.substr(0, std::min(longest, text.find('\n')));
  return printable(line) + (line.size() < text.size() ? "..." : "");
}

std::string quoted_text(std::string_view text) {
  constexpr std::size_t longest = 80;
  return fmt::format("'{}{}'", printable(text.substr(0, longest)),
                     text.size() > longest ? "..." : "");
}

std::size_t number_among(const std::vector<std::string>& names, std::string_view text) {
  const auto found = std::find(names.begin(), names.end(), lower_case(text));
  if (found != names.end()) return found - names.begin();
  throw UsageError(fmt::format("{} is none of {}", quoted_text(text), fmt::join(names, ", ")));
}

std::string one_of(const std::vector<std::string>& names, std::string_view text) {
  return names[number_among(names, text)];
}

std::string_view utf8_text(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\uFEFF";
  if (text.find('\0') != std::string_view::npos)
    throw UsageError("not UTF-8 text; save it as 'CSV UTF-8'");
  return text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

std::string valid_utf8(const std::string& text) {
  using nlohmann::json;
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
}

}  // namespace restride::bench
