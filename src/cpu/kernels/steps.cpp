#include <algorithm>

#include "cpu/kernels/kernels.hpp"

namespace restride::detail::cpu {

Steps::Steps(const Problem& problem, const Scalars& scalars, const KernelSet& kernels,
             bool streaming)
    : problem(problem), scalars(scalars), write(kernels.write(problem, streaming)) {
  const Operation& operation = problem.operation;
  if (operation.form == Form::plain) plain_ = kernels.write(problem, false);
  if (operation.form <= Form::plain) return;
  for (int k = 0; k < problem.operands(); ++k) {
    const Dtype type = operation.types[k];
    if (type == operation.work) continue;
    convert_[k] = k == dst_operand ? kernels.convert(type, operation.work)
                                   : kernels.convert(operation.work, type);
  }
  if (computes(operation)) compute_ = kernels.compute(operation.work);
  if (write != nullptr) return;
  write = &write_in_steps;
  if (streaming) stream_out_ = kernels.write(Problem{}, true);
}

void Steps::apply(std::byte* dst, const std::byte* a, const std::byte* b,
                  std::int64_t count) const {
  if (plain_ != nullptr) {
    const Run run{dst, a, b, round_up(count * problem.dst_word, line_bytes)};
    WriteState state{*this, nullptr};
    return plain_({&run, 1}, state);
  }
  std::array<Buffer, max_operands> buffers;
  const auto in_work_type = [&](int operand, const std::byte* words) -> const std::byte* {
    if (convert_[operand] == nullptr) return words;
    convert_[operand](buffers[operand].bytes.data(), words, words, count, *this);
    return buffers[operand].bytes.data();
  };
  a = in_work_type(src_operand, a);
  b = in_work_type(addend_operand, b);
  if (compute_ != nullptr) {
    std::byte* result = convert_[dst_operand] != nullptr ? buffers[dst_operand].bytes.data() : dst;
    compute_(result, a, b, count, *this);
    a = result;
  }
  if (convert_[dst_operand] != nullptr) convert_[dst_operand](dst, a, a, count, *this);
}

void Steps::write_in_steps(std::span<const Run> runs, WriteState& state) {
  // Short enough that the reads of one stretch overlap the writes of the last.
  constexpr std::int64_t longest = 512;
  const Steps& steps = state.steps;
  const Problem& problem = steps.problem;
  const int shift = std::countr_zero(static_cast<unsigned>(problem.dst_word));
  const std::int64_t stretch = std::min(longest, (chunk << shift) - 2 * line_bytes);
  Buffer result;
  for (const Run& run : runs) {
    for (std::int64_t at = 0, bytes = 0; at < run.bytes; at += bytes) {
      // Cuts fall between lines, and leave no end too short to be streamed.
      bytes = stretch + ((-line_offset(run.dst + at) & (line_bytes - 1)) >> shift << shift);
      if (run.bytes - at < bytes + line_bytes) bytes = run.bytes - at;
      std::byte* to = steps.stream_out_ != nullptr ? result.bytes.data() : run.dst + at;
      steps.apply(to, run.a + (at >> shift) * problem.src_word,
                  run.b + (at >> shift) * problem.addend_word, bytes >> shift);
      if (steps.stream_out_ != nullptr) {
        const Run copy{run.dst + at, to, to, bytes};
        steps.stream_out_({&copy, 1}, state);
      } else {
        state.prefetcher.advance(bytes);
      }
    }
  }
}

}  // namespace restride::detail::cpu
