#include "input/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <iomanip>
#include <memory>
#include <sstream>
#include <utility>

#include "errors.hpp"
#include "input/values.hpp"

namespace restride::bench {
namespace {

/// Takes one cell off the front of `text`, up to the separator or line end that follows it.
std::string take_cell(std::string_view& text, char separator) {
  std::string cell;
  const std::size_t first = text.find_first_not_of(' ');
  if (first != std::string_view::npos && text[first] == '"') {
    text.remove_prefix(first);
    // Each round takes a quoted run. Where two touch, they stand for one quote between them.
    for (bool again = false; text.starts_with('"'); again = true) {
      const std::size_t close = text.find('"', 1);
      if (close == std::string_view::npos) break;
      cell.append(again ? "\"" : "").append(text.substr(1, close - 1));
      text.remove_prefix(close + 1);
    }
  }
  const std::string_view rest =
      text.substr(0, text.find_first_of(std::string{separator, '\r', '\n'}));
  text.remove_prefix(rest.size());
  return trimmed(cell.append(rest));
}

}  // namespace

std::string read_file(const std::string& path, std::size_t max_mib) {
  const auto close = [](std::FILE* opened) { std::fclose(opened); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"), close);
  std::string text;
  std::array<char, 1 << 16> block{};
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (text.size() > max_mib << 20) {
      throw UsageError(
          fmt::format("{}: the file is larger than the limit of {} MiB", path, max_mib));
    }
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw UsageError(fmt::format("can't read {}: {}", path, std::strerror(errno)));
  }
  return text;
}

std::vector<Record> parse_csv(std::string_view text, char separator) {
  std::vector<Record> records;
  for (int line = 1; !text.empty(); ++line) {
    Record record{line, {take_cell(text, separator)}};
    while (text.starts_with(separator)) {
      text.remove_prefix(1);
      record.cells.push_back(take_cell(text, separator));
    }
    if (text.starts_with('\r')) text.remove_prefix(1);
    if (text.starts_with('\n')) text.remove_prefix(1);
    for (const std::string& cell : record.cells) line += std::count(cell.begin(), cell.end(), '\n');
    while (!record.cells.empty() && record.cells.back().empty()) record.cells.pop_back();
    if (!record.cells.empty()) records.push_back(std::move(record));
  }
  return records;
}

std::string csv_line(const std::vector<std::string>& cells) {
  std::ostringstream line;
  for (const std::string& cell : cells) {
    if (&cell != cells.data()) line << ',';
    if (cell.find_first_of(",;\"\t\r\n") == std::string::npos) {
      line << cell;
    } else {
      line << std::quoted(cell, '"', '"');
    }
  }
  return line.str() + '\n';
}

}  // namespace restride::bench
