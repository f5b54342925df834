#include "core/simplify.hpp"

#include <algorithm>
#include <cstdint>

#include "core/integers.hpp"
#include "core/strides.hpp"

namespace restride::detail {
namespace {

void normalize(Problem& problem) {
  problem.rank = sort_and_merge(std::span(problem.axes).first(problem.rank));
  if (problem.rank > 0) return;
  problem.rank = 1;
  problem.axes[0] = {};
  for (int k = 0; k < problem.operands(); ++k) problem.axes[0].stride[k] = problem.word(k);
}

void widen(Problem& problem) {
  Axis& run = problem.axes[0];
  const int word = problem.dst_word;
  if (run.stride[dst_operand] != word || run.stride[src_operand] != word) return;

  std::int64_t bits = pack_bytes | run.extent * word;
  for (const int operand : {dst_operand, src_operand}) {
    bits |= problem.misalignment[operand];
    for (int k = 1; k < problem.rank; ++k) bits |= problem.axes[k].stride[operand];
  }
  const int wide = static_cast<int>(bits & -bits);
  problem.dst_word = problem.src_word = problem.addend_word = wide;
  run = {run.extent * word / wide, {wide, wide}};
  if (run.extent == 1) normalize(problem);
}

}  // namespace

int sort_and_merge(std::span<Axis> axes) {
  int sorted = 0;
  for (const Axis axis : axes) {
    if (axis.extent == 1) continue;
    int at = sorted++;
    for (; at > 0 && axes[at - 1].stride[0] > axis.stride[0]; --at) axes[at] = axes[at - 1];
    axes[at] = axis;
  }

  int rank = std::min(sorted, 1);
  for (int k = 1; k < sorted; ++k) {
    Axis& last = axes[rank - 1];
    const auto continues = [&](std::int64_t next, std::int64_t stride) {
      return next == stride * last.extent;
    };
    if (std::equal(axes[k].stride.begin(), axes[k].stride.end(), last.stride.begin(), continues)) {
      last.extent *= axes[k].extent;
    } else {
      axes[rank++] = axes[k];
    }
  }
  return rank;
}

Problem make_problem(const Call& call, const Operation& operation) {
  Problem problem{operation};
  if (!problem.moves_bits()) {
    const auto word = [&](int k) {
      return static_cast<int>(size_of(operation.types[std::min(k, operation.inputs)]));
    };
    problem.dst_word = word(dst_operand);
    problem.src_word = word(src_operand);
    problem.addend_word = word(addend_operand);
  }
  const Array& dst = call.dst();
  problem.rank = dst.rank + 1;
  problem.axes[0].extent = static_cast<std::int64_t>(dst.element_size) / problem.dst_word;
  for (int k = 0; k < dst.rank; ++k) problem.axes[k + 1].extent = dst.extents[k];
  for (int operand = 0; operand < problem.operands(); ++operand) {
    const Array& array = array_of(call, operation, operand);
    problem.misalignment[operand] =
        static_cast<int>(reinterpret_cast<std::uintptr_t>(array.data) % sector_bytes);
    problem.axes[0].stride[operand] = problem.word(operand);
    for (int k = 0; k < dst.rank; ++k) problem.axes[k + 1].stride[operand] = byte_stride(array, k);
  }
  for (Axis& axis : std::span(problem.axes).first(problem.rank)) {
    if (axis.stride[dst_operand] >= 0) continue;
    problem.advance(axis, axis.extent - 1);
    for (std::int64_t& stride : axis.stride) stride = -stride;
  }
  simplify(problem);
  return problem;
}

void simplify(Problem& problem) {
  normalize(problem);
  if (problem.moves_bits()) widen(problem);
}

bool same_problem(const Problem& a, const Problem& b) {
  return a.operation == b.operation && a.dst_word == b.dst_word && a.rank == b.rank &&
         a.misalignment == b.misalignment &&
         std::equal(a.axes.begin(), a.axes.begin() + a.rank, b.axes.begin());
}

std::uint64_t hash_of(const Problem& problem) {
  const Operation& operation = problem.operation;
  std::uint64_t hash =
      mixed(0, operation.form, operation.types[0], operation.types[1], operation.scaled);
  for (int k = 0; k < max_operands; ++k)
    hash = mixed(hash, problem.misalignment[k] + problem.origin[k]);
  for (const Axis& axis : std::span(problem.axes).first(problem.rank)) {
    hash = mixed(hash, axis.extent, axis.stride[0], axis.stride[1], axis.stride[2]);
  }
  return hash;
}

Pointers pointers_of(const Problem& problem, const Pointers& data) {
  Pointers pointers{};
  for (int k = 0; k < problem.operands(); ++k) {
    pointers[k] = data[k] + problem.origin[k];
  }
  return pointers;
}

}  // namespace restride::detail
