#include "input/fields.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>

#include "errors.hpp"
#include "input/text.hpp"
#include "input/values.hpp"

namespace restride::bench {
namespace {

constexpr std::size_t max_name_bytes = 200;

/// In the order of `Case::layouts`.
std::vector<std::string> operand_names(Operation operation) {
  if (operation == Operation::add) return {"c", "a", "b"};
  return {"dst", "src"};
}

/// Parses the field into `value` if it is there.
template <class T, class Parse>
bool read(const Fields& fields, const std::string& name, T& value, Parse parse) {
  const auto field = fields.find(name);
  if (field == fields.end() || field->second.empty()) return false;
  value = about(name, [&] { return parse(field->second); });
  return true;
}

Extents layout_right(std::size_t rank) {
  Extents order(rank);
  std::iota(order.rbegin(), order.rend(), 0);
  return order;
}

Extents parse_order(std::string_view text, std::size_t rank) {
  Extents order = parse_indices(text);
  const Extents axes = layout_right(rank);
  if (!std::is_permutation(order.begin(), order.end(), axes.begin(), axes.end())) {
    throw UsageError(fmt::format("{} must list each axis from 0 to {} once, fastest first",
                                 quoted_text(text), rank - 1));
  }
  return order;
}

std::string parse_name(const std::string& text) {
  if (valid_utf8(text) != text) throw UsageError("not UTF-8 text; save the file as 'CSV UTF-8'");
  const bool plain = std::none_of(text.begin(), text.end(),
                                  [](unsigned char c) { return c == '/' || std::iscntrl(c) != 0; });
  if (!plain || text.size() > max_name_bytes) {
    throw UsageError(fmt::format("{} must be one line of at most {} bytes, without a '/'",
                                 quoted_text(text), max_name_bytes));
  }
  return text;
}

Layout read_layout(const Fields& fields, const std::string& operand, const Extents& shape,
                   Dtype dtype) {
  const std::size_t rank = shape.size();
  Layout layout{dtype, layout_right(rank), shape, Extents(rank)};
  read(fields, operand + "_dtype", layout.dtype, parse_dtype);
  read(fields, operand + "_order", layout.order,
       [&](std::string_view text) { return parse_order(text, rank); });
  read(fields, operand + "_alloc", layout.alloc, parse_shape);
  read(fields, operand + "_start", layout.start, parse_indices);
  read(fields, operand + "_offset", layout.offset, parse_count);
  read(fields, operand + "_memory", layout.memory, parse_memory);

  bool fits = layout.alloc.size() == rank && layout.start.size() == rank;
  for (std::size_t k = 0; fits && k < rank; ++k)
    fits = layout.start[k] <= layout.alloc[k] - shape[k];
  if (!fits) {
    throw UsageError(fmt::format("shape {0} from {1}_start {2} does not lie within {1}_alloc {3}",
                                 fmt::join(shape, "x"), operand, fmt::join(layout.start, " "),
                                 fmt::join(layout.alloc, "x")));
  }
  return layout;
}

void check_operands(const Case& checked) {
  const Dtype from = checked.src().dtype;
  const Dtype to = checked.dst().dtype;
  if (checked.operation == Operation::add && from == Dtype::u8) {
    throw UsageError("dtype: add takes every type but u8");
  }
  if (from != to && !(detail::is_real(from) && detail::is_real(to))) {
    throw UsageError(fmt::format("dst_dtype: only f16, bf16, f32 and f64 convert, not {} to {}",
                                 to_string(from), to_string(to)));
  }
  if (checked.src().memory != Memory::device && checked.dst().memory != Memory::device) {
    throw UsageError("src_memory or dst_memory must be device; --space host runs on the CPU");
  }
  check_size(checked);
}

}  // namespace

std::vector<std::string> field_names(Operation operation) {
  std::vector<std::string> operands = operand_names(operation);
  std::rotate(operands.begin(), operands.begin() + 1, operands.end());
  std::vector<std::string> names{"name", "dtype", "shape"};
  for (const char* part : {"_order", "_alloc", "_start", "_offset"}) {
    for (const std::string& operand : operands) names.push_back(operand + part);
  }
  if (operation == Operation::copy)
    names.insert(names.end(), {"dst_dtype", "src_memory", "dst_memory"});
  return names;
}

Case case_from(Operation operation, const Fields& fields) {
  Case made;
  made.operation = operation;
  Dtype dtype{};
  if (!read(fields, "dtype", dtype, parse_dtype)) throw UsageError("the dtype is missing");
  if (!read(fields, "shape", made.shape, parse_shape)) throw UsageError("the shape is missing");
  if (!read(fields, "name", made.name, parse_name)) {
    made.name = fmt::format("{}_{}", fmt::join(made.shape, "x"), to_string(dtype));
  }
  for (const std::string& operand : operand_names(operation)) {
    made.layouts.push_back(read_layout(fields, operand, made.shape, dtype));
  }
  check_operands(made);
  return made;
}

Fields fields_of(const Case& written) {
  const auto joined = [](const Extents& values, std::string_view separator) {
    return fmt::format("{}", fmt::join(values, separator));
  };
  const std::size_t rank = written.shape.size();
  Fields fields{{"name", written.name},
                {"dtype", std::string(to_string(written.src().dtype))},
                {"shape", joined(written.shape, "x")}};
  if (written.changes_type()) fields["dst_dtype"] = to_string(written.dst().dtype);
  auto layout = written.layouts.begin();
  for (const std::string& operand : operand_names(written.operation)) {
    if (written.operation == Operation::copy || layout->order != layout_right(rank)) {
      fields[operand + "_order"] = joined(layout->order, " ");
    }
    if (layout->alloc != written.shape) fields[operand + "_alloc"] = joined(layout->alloc, "x");
    if (layout->start != Extents(rank)) fields[operand + "_start"] = joined(layout->start, " ");
    if (layout->offset != 0) fields[operand + "_offset"] = std::to_string(layout->offset);
    if (layout->memory != Memory::device) fields[operand + "_memory"] = to_string(layout->memory);
    ++layout;
  }
  return fields;
}

}  // namespace restride::bench
