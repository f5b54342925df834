#include "input/table.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <utility>

#include "input/text.hpp"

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

/// Apostrophes that are there already don't count, or taking one off would be ambiguous.
bool starts_formula(const std::string& cell) {
  const std::size_t first = cell.find_first_not_of('\'');
  return first != std::string::npos && cell.find_first_of("=+-@\t\r") == first;
}

}  // namespace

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

std::string as_text(const std::string& cell) { return starts_formula(cell) ? "'" + cell : cell; }

std::string from_text(const std::string& cell) {
  return cell.starts_with('\'') && starts_formula(cell) ? cell.substr(1) : cell;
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
