#include "core/simplify.hpp"

#include <algorithm>
#include <cstdint>

namespace restride::detail {
namespace {

void sort_and_merge(Problem& problem) {
  auto& axes = problem.axes;
  int rank = 0;
  for (int k = 0; k < problem.rank; ++k) {
    const Axis axis = axes[k];
    if (axis.extent == 1) continue;
    int at = rank++;
    for (; at > 0 && axes[at - 1].stride[dst_operand] > axis.stride[dst_operand]; --at) {
      axes[at] = axes[at - 1];
    }
    axes[at] = axis;
  }

  problem.rank = std::min(rank, 1);
  for (int k = 1; k < rank; ++k) {
    Axis& last = axes[problem.rank - 1];
    bool continues = true;
    for (int operand = 0; operand < problem.operands(); ++operand) {
      continues = continues && axes[k].stride[operand] == last.stride[operand] * last.extent;
    }
    if (continues) {
      last.extent *= axes[k].extent;
    } else {
      axes[problem.rank++] = axes[k];
    }
  }

  if (problem.rank == 0) {
    problem.rank = 1;
    axes[0] = {1, {problem.dst_word, problem.src_word, problem.src_word}};
  }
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
  problem.dst_word = problem.src_word = wide;
  run = {run.extent * word / wide, {wide, wide, wide}};
  if (run.extent == 1) sort_and_merge(problem);
}

}  // namespace

Dtype word_type(Dtype dtype) {
  if (dtype == Dtype::c64) return Dtype::f32;
  return dtype == Dtype::c128 ? Dtype::f64 : dtype;
}

Pointers pointers_of(const Call& call) {
  return {static_cast<std::byte*>(call.dst.data), static_cast<std::byte*>(call.src.data),
          static_cast<std::byte*>(call.addend ? call.addend->data : nullptr)};
}

Problem make_problem(const Call& call) {
  Problem problem;
  if (call.addend || call.dst.dtype != call.src.dtype) {
    problem.operation = call.addend ? Operation::add : Operation::convert;
    problem.dst_type = word_type(call.dst.dtype);
    problem.src_type = word_type(call.src.dtype);
    problem.dst_word = static_cast<int>(size_of(problem.dst_type));
    problem.src_word = static_cast<int>(size_of(problem.src_type));
  }
  problem.axes[0] = {static_cast<std::int64_t>(call.dst.element_size) / problem.dst_word,
                     {problem.dst_word, problem.src_word, problem.src_word}};
  problem.rank = 1;

  const auto bytes = [](const Array& array, int k) {
    return array.strides[k] * static_cast<std::int64_t>(array.element_size);
  };
  for (int k = 0; k < call.dst.rank; ++k) {
    if (call.dst.extents[k] == 1) continue;
    problem.axes[problem.rank++] = {
        call.dst.extents[k],
        {bytes(call.dst, k), bytes(call.src, k), call.addend ? bytes(*call.addend, k) : 0}};
  }
  simplify(problem, pointers_of(call));
  return problem;
}

void simplify(Problem& problem, const Pointers& pointers) {
  for (int operand = 0; operand < max_operands; ++operand) {
    problem.misalignment[operand] =
        static_cast<int>(reinterpret_cast<std::uintptr_t>(pointers[operand]) % sector_bytes);
  }
  sort_and_merge(problem);
  if (problem.operation == Operation::copy) widen(problem);
}

bool same_problem(const Problem& a, const Problem& b) {
  const auto same_axis = [](const Axis& x, const Axis& y) {
    return x.extent == y.extent && x.stride == y.stride;
  };
  return a.operation == b.operation && a.dst_type == b.dst_type && a.src_type == b.src_type &&
         a.dst_word == b.dst_word && a.rank == b.rank && a.misalignment == b.misalignment &&
         std::equal(a.axes.begin(), a.axes.begin() + a.rank, b.axes.begin(), same_axis);
}

}  // namespace restride::detail
