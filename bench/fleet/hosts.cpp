#include "fleet/hosts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "errors.hpp"
#include "input/file.hpp"
#include "input/text.hpp"

namespace restride::bench {
namespace {

using Names = std::vector<std::string>;

constexpr std::size_t longest_host = 253;

void require_few(std::size_t hosts) {
  if (hosts > max_hosts)
    throw UsageError(fmt::format("more hosts than the limit of {}", max_hosts));
}

/// What is between a pair of brackets. A range's numbers are as wide as its first.
Names numbers_in(std::string_view list) {
  const auto is_number = [](const std::string& end) {
    return !end.empty() && end.size() <= 9 &&
           end.find_first_not_of("0123456789") == std::string::npos;
  };
  Names numbers;
  for (const std::string& range : split(list, ",")) {
    const Names ends = split(range, "-");
    if (ends.size() > 2 || !std::all_of(ends.begin(), ends.end(), is_number) ||
        std::stoi(ends.front()) > std::stoi(ends.back())) {
      throw UsageError(fmt::format("{} is no range such as 01-16", quoted_text(range)));
    }
    const int first = std::stoi(ends.front());
    const int last = std::stoi(ends.back());
    require_few(numbers.size() + last - first + 1);
    for (int n = first; n <= last; ++n) numbers.push_back(fmt::format("{:0{}}", n, ends[0].size()));
  }
  return numbers;
}

void expand(const std::string& start, std::string_view rest, Names& hosts) {
  const std::size_t open = rest.find('[');
  const std::size_t close = rest.find(']', open);
  if (close == std::string_view::npos || start.size() > longest_host) {
    hosts.push_back(host_from(start + std::string(rest)));
    return require_few(hosts.size());
  }
  for (const std::string& number : numbers_in(rest.substr(open + 1, close - open - 1)))
    expand(fmt::format("{}{}{}", start, rest.substr(0, open), number), rest.substr(close + 1),
           hosts);
}

Names words_in(std::string line) {
  bool in_brackets = false;
  for (char& c : line) {
    if (c == '[' || c == ']') in_brackets = c == '[';
    if (!in_brackets && std::string_view(",;| \t\"").find(c) != std::string_view::npos) c = '\n';
  }
  Names words = split(line, "\n");
  std::erase_if(words, [](auto& word) { return word.empty() || word.find('=') != word.npos; });
  return words;
}

bool is_heading(const Names& words) {
  const Names headings{"host", "hostname", "hostnames", "name", "node", "nodelist", "nodename"};
  return words.size() == 1 && std::ranges::count(headings, lower_case(words[0])) > 0;
}

}  // namespace

std::string host_from(std::string_view text) {
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
  };
  if (text.empty() || text.size() > longest_host || text[0] == '-' || text[0] == '.' ||
      !std::all_of(text.begin(), text.end(), allowed)) {
    throw UsageError(fmt::format("{} is no host's name", quoted_text(text)));
  }
  return std::string(text);
}

std::string short_name(const std::string& host) {
  const bool address = host.find_first_not_of("0123456789.") == std::string::npos;
  return address ? host : host.substr(0, host.find('.'));
}

Names parse_hosts(std::string_view text) {
  std::vector<std::pair<int, Names>> lines;
  int number = 0;
  for (const std::string& line :
       split(replaced(std::string(utf8_text(text)), "\r\n", "\n"), "\r\n")) {
    ++number;
    Names words = words_in(line.substr(0, line.find('#')));
    if (!words.empty()) lines.emplace_back(number, std::move(words));
  }
  if (lines.size() > 1 && is_heading(lines[0].second)) lines.erase(lines.begin());
  Names hosts;
  for (const auto& line : lines) {
    about(fmt::format("line {}", line.first), [&] {
      const Names& words = line.second;
      if (lines.size() > 1 && words.size() > 1) {
        throw UsageError(fmt::format(
            "{} may be a host or a remark; put one host or range on each line, or all on one",
            quoted_text(words[1])));
      }
      for (const std::string& word : words) expand("", word.substr(0, word.find(':')), hosts);
    });
  }
  if (hosts.empty()) throw UsageError("it names no host");
  return hosts;
}

Names read_hosts(const std::string& file_or_list) {
  std::error_code ignored;
  if (!std::filesystem::exists(file_or_list, ignored) &&
      file_or_list.find('/') == std::string::npos)
    return parse_hosts(file_or_list);
  const std::string text = read_file(file_or_list, max_host_file_mib);
  return about(file_or_list, [&] { return parse_hosts(text); });
}

}  // namespace restride::bench
