#include "dispatch/step.hpp"

#include <sstream>

#include "core/simplify.hpp"
#include "core/text.hpp"

namespace restride::detail {
namespace {

void print_problem(std::ostream& out, const Problem& problem) {
  if (problem.operation == Operation::add) out << "add ";
  if (problem.operation == Operation::convert) out << to_string(problem.src_type) << " to ";
  if (problem.operation == Operation::copy) {
    out << problem.dst_word << "-byte words ";
  } else {
    out << to_string(problem.dst_type) << ' ';
  }
  for (int k = 0; k < problem.rank; ++k) out << (k > 0 ? "x" : "") << problem.axes[k].extent;
}

void print_shape(std::ostream& out, const TileShape& shape) {
  const TileFrame& frame = shape.frame;
  out << ", tile of " << shape.words() << " words in runs of (" << frame.src.core_words << " x "
      << (frame.fused ? shape.j_count : shape.i_count) << ") to (" << frame.dst.core_words << " x "
      << shape.j_count << ')';
  if (frame.fused) out << ", fused in rows of " << shape.row_words;
  if (shape.overhang > 0) out << ", overhang " << shape.overhang;
  out << ", " << shape.scratch_bytes << " bytes of scratch";
}

}  // namespace

std::array<Pass, 2> split_add(const Problem& problem, const Pointers& pointers) {
  Pass copy{problem, {pointers[dst_operand], pointers[src_operand], nullptr}};
  copy.problem.operation = Operation::copy;
  copy.problem.dst_type = copy.problem.src_type = Dtype::opaque;
  Pass add{problem, {pointers[dst_operand], pointers[dst_operand], pointers[addend_operand]}};
  for (Axis& axis : add.problem.axes) axis.stride[src_operand] = axis.stride[dst_operand];
  simplify(copy.problem, copy.pointers);
  simplify(add.problem, add.pointers);
  return {copy, add};
}

Kernel kernel_of(const Step& step) {
  if (std::holds_alternative<Contiguous>(step.plan)) return Kernel::contiguous;
  if (std::holds_alternative<Rows>(step.plan)) return Kernel::rows;
  if (std::holds_alternative<Indexed>(step.plan)) return Kernel::indexed;
  return std::holds_alternative<Blocking>(step.plan) ? Kernel::blocked : Kernel::tiled;
}

Tile tile_of(const Step& step) {
  if (const auto* blocking = std::get_if<Blocking>(&step.plan)) return tile_of(*blocking);
  if (const auto* squares = std::get_if<Squares>(&step.plan)) {
    const int width = pack_bytes / step.problem.dst_word;
    return {squares->i.count.value() * width, squares->j.count.value() * width};
  }
  const auto* tiling = std::get_if<Tiling>(&step.plan);
  if (tiling == nullptr) return {};
  const TileShape& shape = tiling->shape;
  return {shape.frame.src.core_words * (shape.frame.fused ? shape.j_count : shape.i_count),
          shape.frame.dst.core_words * shape.j_count};
}

std::string to_string(const Step& step) {
  std::ostringstream out;
  out << to_string(kernel_of(step)) << ": ";
  print_problem(out, step.problem);
  if (const auto* tiling = std::get_if<Tiling>(&step.plan)) print_shape(out, tiling->shape);
  if (std::holds_alternative<Squares>(step.plan)) {
    out << ", tile of " << tile_of(step).src << " x " << tile_of(step).dst << " words in squares";
  }
  if (const auto* blocking = std::get_if<Blocking>(&step.plan)) {
    out << ", " << to_string(*blocking);
  } else if (std::holds_alternative<TwoPasses>(step.plan)) {
    out << ", in two passes";
  } else {
    out << ", " << step.grid.teams << " teams of " << step.grid.team_size;
  }
  return out.str();
}

}  // namespace restride::detail
