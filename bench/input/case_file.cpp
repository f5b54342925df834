#include "input/case_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "errors.hpp"
#include "input/fields.hpp"
#include "input/table.hpp"
#include "input/text.hpp"

namespace restride::bench {
namespace {

using Names = std::vector<std::string>;

bool contains(const Names& names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

/// The record read as a header, in which "Src Order" is `src_order`.
Names column_names(const Record& record) {
  Names names;
  for (const std::string& cell : record.cells) {
    std::string& name = names.emplace_back(lower_case(cell));
    std::replace_if(
        name.begin(), name.end(), [](char c) { return c == ' ' || c == '-' || c == '\n'; }, '_');
  }
  return names;
}

/// The records from the header on. The separator is the one that makes a header appear.
std::vector<Record> find_table(std::string_view text) {
  for (const char separator : {',', ';', '\t', '|'}) {
    std::vector<Record> records = parse_csv(text, separator);
    const auto header = std::find_if(records.begin(), records.end(), [](const Record& record) {
      const Names names = column_names(record);
      return contains(names, "dtype") && contains(names, "shape");
    });
    if (header != records.end()) return {header, records.end()};
  }
  return {};
}

void check_header(Operation operation, const Names& columns, std::string_view origin) {
  const Names known = field_names(operation);
  const Operation other = operation == Operation::copy ? Operation::add : Operation::copy;
  const Names others = field_names(other);
  for (const std::string& name : known) {
    if (std::count(columns.begin(), columns.end(), name) > 1) {
      throw UsageError(fmt::format("the column {} appears twice", name));
    }
  }
  for (const std::string& column : columns) {
    if (column.empty() || contains(known, column)) continue;
    if (contains(others, column)) {
      throw UsageError(fmt::format("the column {} belongs to a list for 'restride-bench {}'",
                                   column, to_string(other)));
    }
    fmt::print(stderr, "warning: {}: ignoring the column {}\n", origin, quoted_text(column));
  }
  const auto has_layout = [&](const std::string& side) {
    return contains(columns, side + "_order") || contains(columns, side + "_strides");
  };
  if (operation == Operation::copy && !(has_layout("src") && has_layout("dst"))) {
    throw UsageError(
        "a list of copies needs the columns src_order and dst_order, or src_strides and "
        "dst_strides");
  }
}

Case read_case(Operation operation, const Names& columns, const Record& record) {
  if (record.cells.size() > columns.size()) {
    throw UsageError(
        fmt::format("{} cells under {} columns; put quotes around a cell that holds the "
                    "separator",
                    record.cells.size(), columns.size()));
  }
  if (record.cells.size() == 1) {
    throw UsageError(fmt::format(
        "{} is one cell, not a case; use the header's separator, or start a remark with #",
        quoted_text(record.cells[0])));
  }
  Fields fields;
  for (const std::string& name : field_names(operation)) {
    const std::size_t i = std::find(columns.begin(), columns.end(), name) - columns.begin();
    if (i < record.cells.size()) fields[name] = from_text(record.cells[i]);
  }
  Case made = case_from(operation, fields);
  // A row that was cut short must not pass for a copy in the default order.
  const auto lacks_layout = [&](const std::string& side) {
    return fields[side + "_order"].empty() && fields[side + "_strides"].empty();
  };
  if (operation == Operation::copy && (lacks_layout("src") || lacks_layout("dst"))) {
    throw UsageError("a copy needs both src_order and dst_order, or strides in their place");
  }
  return made;
}

}  // namespace

std::vector<Case> parse_cases(Operation operation, std::string_view text, std::string_view origin) {
  text = about(std::string(origin), [&] { return utf8_text(text); });
  const std::vector<Record> table = find_table(text);
  if (table.empty()) {
    throw UsageError(fmt::format("{}: no line is a header such as 'name,dtype,shape{}'", origin,
                                 operation == Operation::copy ? ",src_order,dst_order" : ""));
  }

  const Names columns = column_names(table.front());
  std::vector<Case> cases;
  std::map<std::string, int> lines;
  int line = table.front().line;
  try {
    check_header(operation, columns, origin);
    for (const Record& record : std::span(table).subspan(1)) {
      line = record.line;
      if (record.cells.front().starts_with('#') || column_names(record) == columns) continue;
      const Case& added = cases.emplace_back(read_case(operation, columns, record));
      if (const auto [first, fresh] = lines.emplace(added.name, line); !fresh) {
        throw UsageError(
            fmt::format("the name {} is taken by line {}", quoted_text(added.name), first->second));
      }
    }
    if (cases.empty()) throw UsageError("no case follows the header");
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}, line {}: {}", origin, line, error.what()));
  }
  return cases;
}

std::string format_cases(Operation operation, const std::vector<Case>& cases) {
  std::vector<Fields> rows(cases.size());
  std::transform(cases.begin(), cases.end(), rows.begin(), fields_of);
  Names columns = field_names(operation);
  std::erase_if(columns, [&](const std::string& name) {
    return std::none_of(rows.begin(), rows.end(),
                        [&](const Fields& row) { return row.contains(name); });
  });
  std::string text = csv_line(columns);
  for (Fields& row : rows) {
    Names cells;
    for (const std::string& name : columns) cells.push_back(as_text(row[name]));
    text += csv_line(cells);
  }
  return text;
}

}  // namespace restride::bench
