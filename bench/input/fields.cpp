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
  if (operation == Operation::fill) return {"dst"};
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

Extents parse_flip(std::string_view text, std::size_t rank) {
  Extents axes = parse_indices(text);
  std::sort(axes.begin(), axes.end());
  if (axes.empty() || axes.back() >= static_cast<std::int64_t>(rank) ||
      std::adjacent_find(axes.begin(), axes.end()) != axes.end()) {
    throw UsageError(
        fmt::format("{} must list axes from 0 to {}, none twice", quoted_text(text), rank - 1));
  }
  return axes;
}

double parse_value(std::string_view text) {
  const std::complex<double> value = parse_factor(text);
  if (value.imag() != 0) throw UsageError(fmt::format("{} is not real", quoted_text(text)));
  return value.real();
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
  const bool ordered = read(fields, operand + "_order", layout.order,
                            [&](std::string_view text) { return parse_order(text, rank); });
  const bool boxed = read(fields, operand + "_alloc", layout.alloc, parse_shape);
  const bool started = read(fields, operand + "_start", layout.start, parse_indices);
  if (Extents strides; read(fields, operand + "_strides", strides, parse_strides)) {
    if (ordered || boxed || started) {
      throw UsageError(fmt::format(
          "{0}_strides takes the place of {0}_order, {0}_alloc and {0}_start; give it or them",
          operand));
    }
    if (strides.size() != rank) {
      throw UsageError(fmt::format("{}_strides: '{}' must give a stride for each of the {} axes",
                                   operand, fmt::join(strides, " "), rank));
    }
    layout = strided_layout(dtype, shape, strides);
  }
  read(fields, operand + "_dtype", layout.dtype, parse_dtype);
  read(fields, operand + "_flip", layout.flip,
       [&](std::string_view text) { return parse_flip(text, rank); });
  read(fields, operand + "_factor", layout.factor, parse_factor);
  read(fields, operand + "_conjugate", layout.conjugate, parse_truth);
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

/// Elements that share an address would have no one right value.
void check_destination(const Case& checked, const std::string& name) {
  const Extents strides = checked.dst().strides();
  std::int64_t reach = 0;
  for (const std::int64_t axis : order_of(strides)) {
    if (checked.shape[axis] > 1 && std::abs(strides[axis]) <= reach) {
      throw UsageError(
          fmt::format("{}_strides: a destination's axes must not overlap or interleave, but axis "
                      "{} has stride {} and the faster ones reach to {}",
                      name, axis, strides[axis], reach));
    }
    reach += std::abs(strides[axis]) * (checked.shape[axis] - 1);
  }
}

void check_operands(const Case& checked) {
  const std::string destination = operand_names(checked.operation).front();
  const Dtype to = checked.dst().dtype;
  for (const Layout& input : checked.inputs()) {
    if (!detail::is_complex(to) && (detail::is_complex(input.dtype) || input.factor.imag() != 0)) {
      throw UsageError(fmt::format("{}_dtype: {} times {} is complex, and does not convert to {}",
                                   destination, to_string(input.dtype), factor_text(input.factor),
                                   to_string(to)));
    }
  }
  if (checked.src().memory != Memory::device && checked.dst().memory != Memory::device) {
    throw UsageError("src_memory or dst_memory must be device; --space host runs on the CPU");
  }
  check_size(checked);
  check_destination(checked, destination);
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
  for (const char* part : {"_strides", "_flip"}) {
    for (const std::string& operand : operands) names.push_back(operand + part);
  }
  if (operation == Operation::add) names.insert(names.end(), {"b_dtype", "c_dtype"});
  operands.pop_back();
  for (const char* part : {"_factor", "_conjugate"}) {
    for (const std::string& input : operands) names.push_back(input + part);
  }
  if (operation == Operation::fill) names.emplace_back("value");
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
  read(fields, "value", made.value, parse_value);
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
  if (written.operation == Operation::fill) fields["value"] = factor_text(written.value);
  auto layout = written.layouts.begin();
  for (const std::string& operand : operand_names(written.operation)) {
    if (layout->dtype != written.src().dtype) fields[operand + "_dtype"] = to_string(layout->dtype);
    if (!layout->given_strides.empty()) {
      fields[operand + "_strides"] = joined(layout->given_strides, " ");
    } else if (written.operation == Operation::copy || layout->order != layout_right(rank)) {
      fields[operand + "_order"] = joined(layout->order, " ");
    }
    if (layout->alloc != written.shape) fields[operand + "_alloc"] = joined(layout->alloc, "x");
    if (layout->start != Extents(rank)) fields[operand + "_start"] = joined(layout->start, " ");
    if (layout->offset != 0) fields[operand + "_offset"] = std::to_string(layout->offset);
    if (layout->memory != Memory::device) fields[operand + "_memory"] = to_string(layout->memory);
    if (!layout->flip.empty()) fields[operand + "_flip"] = joined(layout->flip, " ");
    if (layout->factor != 1.0) fields[operand + "_factor"] = factor_text(layout->factor);
    if (layout->conjugate) fields[operand + "_conjugate"] = "true";
    ++layout;
  }
  return fields;
}

}  // namespace restride::bench
